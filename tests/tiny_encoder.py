"""An untrained BERT that is small enough to fine-tune in a test."""


def save_tiny_encoder(folder):
    import transformers

    transformers.set_seed(0)
    tokenizer = transformers.AutoTokenizer.from_pretrained("sentence-transformers/all-MiniLM-L6-v2")
    tokenizer.save_pretrained(folder)
    sizes = {"hidden_size": 48, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 96}
    transformers.BertModel(transformers.BertConfig(**sizes)).save_pretrained(folder)
