"""The protocol against llama.cpp's server. SmolLM2-135M labels badly, so no label is judged."""

import json
import shutil
import subprocess
import urllib.request
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from huggingface_hub import snapshot_download

from benchmarks.rig import wait_until
from opinionmill.cluster.dashboard import free_port
from opinionmill.errors import UnavailableError
from opinionmill.llm.chat import Chat
from opinionmill.llm.prompt import conversation

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
KEY = "sk-test-0123456789abcdef"


def convert(folder, file):
    """Write a Llama checkpoint in bfloat16 as GGUF, which is what llama.cpp loads."""
    gguf = pytest.importorskip("gguf")
    config = json.loads((folder / "config.json").read_text())
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    writer = gguf.GGUFWriter(file, "llama")
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(heads["q_proj"])
    writer.add_head_count_kv(heads["k_proj"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])

    tokenizer = json.loads((folder / "tokenizer.json").read_text())
    vocabulary, special = tokenizer["model"]["vocab"], {each["id"] for each in tokenizer["added_tokens"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(sorted(vocabulary, key=vocabulary.get))
    kinds = gguf.TokenType.NORMAL, gguf.TokenType.CONTROL
    writer.add_token_types([kinds[number in special] for number in range(len(vocabulary))])
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer)

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for name, tensor in gguf.utility.SafetensorsLocal(folder / "model.safetensors").tensors.items():
        bits = tensor.mmap_bytes().view(np.uint16).reshape(tensor.shape)
        if count := heads.get(name.split(".")[-2]):  # llama.cpp rotates neighbouring rows, not halves
            bits = bits.reshape(count, 2, -1, bits.shape[1]).swapaxes(1, 2).reshape(bits.shape)
        name = names.get_name(name, try_suffixes=[".weight"])
        if bits.ndim == 1:
            writer.add_tensor(name, (bits.astype(np.uint32) << 16).view(np.float32))
        else:
            writer.add_tensor(name, bits.view(np.uint8), raw_dtype=gguf.GGMLQuantizationType.BF16)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


@pytest.fixture
def server(tmp_path, monkeypatch):
    if not shutil.which("llama-server"):
        pytest.skip("llama.cpp's server is not installed")
    model, port = tmp_path / "model.gguf", free_port()
    convert(Path(snapshot_download(MODEL, allow_patterns=["*.json", "model.safetensors"])), model)
    command = ["llama-server", "-m", model, "--host", "127.0.0.1", "--port", str(port), "--api-key", KEY]
    monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{port}/v1")

    def is_ready():
        assert process.poll() is None
        with suppress(OSError):
            return urllib.request.urlopen(f"http://127.0.0.1:{port}/health").status == 200

    with subprocess.Popen([*command, "-t", "1", "-c", "2048", "-np", "1", "--no-warmup"]) as process:
        try:
            wait_until(is_ready, pause=0.2)
            yield
        finally:
            process.kill()
            model.unlink()


def test_a_real_server_keeps_to_the_schema_reports_a_cut_and_checks_the_key(server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    messages = conversation("The soup was cold.")
    whole = Chat(MODEL).reply(messages, 150)
    assert not whole.cut_off
    assert [set(point) for point in json.loads(whole.content)["points"]][:1] == [
        {"opinion", "aspect", "polarity", "kind"}
    ]
    assert Chat(MODEL).reply(messages, 3).cut_off
    monkeypatch.setenv("OPENAI_API_KEY", "wrong")
    with pytest.raises(UnavailableError, match="401"):
        Chat(MODEL).reply(messages, 3)
