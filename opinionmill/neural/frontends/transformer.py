"""`transformer`: the heads on a fine-tuned Hugging Face encoder."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, Self

import numpy as np
import orjson
from tokenizers import Tokenizer

from opinionmill.errors import UnavailableError
from opinionmill.neural.encoders.pieces import unpadded, word_pieces
from opinionmill.neural.encoders.roberta import MATRICES, low_rank_change
from opinionmill.neural.frontends.teacher import Teacher, checkpoint_of
from opinionmill.neural.heads.scores import head_shapes
from opinionmill.neural.kernels.int16_matmul import Packed, affine, pack
from opinionmill.neural.layers import random_weights
from opinionmill.neural.network import Network, Reader, SentenceBatch
from opinionmill.neural.training.schedule import Schedule
from opinionmill.neural.training.targets import Scheme
from opinionmill.text.language import ENGLISH
from opinionmill.text.tokens import Tokens
from opinionmill.text.training_set import State

try:
    import torch
    import transformers
except ImportError as error:
    raise UnavailableError(
        'The transformer learner needs PyTorch. In a clone of opinionmill, run: pip install ".[transformer]"'
    ) from error

_DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
# Where the hardware multiplies in bfloat16, that is three times as fast as float32.
_BFLOAT16 = (
    torch.cuda.is_bf16_supported(including_emulation=False)
    if _DEVICE == "cuda"
    else bool(torch.cpu.get_capabilities().get("avx512_bf16"))
)
_PREFIX = "encoder."
_PAIR_WIDTH = 64


class Transformer(Network):
    batch_tokens = 400
    schedule = Schedule(rate=1e-3, seed_passes=12, discovery_passes=1)
    cut_off = 0.6  # it is surer of itself than the small networks
    frozen_share = 1 / 3  # of the layers, from the bottom

    def __init__(
        self,
        pair_width: int,
        weights: dict[str, np.ndarray],
        scheme: Scheme,
        encoder: Any,
        tokenizer: Tokenizer,
    ) -> None:
        config = orjson.loads(encoder.config.to_json_string())
        super().__init__({"encoder": config, "pair_width": pair_width}, weights, scheme)
        self.encoder = encoder.float().to(_DEVICE)
        if _DEVICE == "cpu" and not _BFLOAT16 and torch.get_num_threads() == 1:
            for layer in self.encoder.modules():
                if type(layer) is torch.nn.Linear and layer.bias is not None:
                    layer.forward = _in_integers(layer)
        self.tokenizer = unpadded(tokenizer)

    @classmethod
    def start(
        cls,
        scheme: Scheme,
        style: str,
        rng: np.random.Generator,
        variant: str | None,
        languages: Sequence[str] = (ENGLISH,),
    ) -> Self:
        """The teacher, or the encoder that `variant` names under new heads."""
        torch.manual_seed(int(rng.integers(2**31)))
        if variant:
            encoder, tokenizer = _load(variant)
            weights = random_weights(head_shapes(encoder.config.hidden_size, _PAIR_WIDTH, scheme), rng)
            return cls(
                _PAIR_WIDTH,
                {name: array * 0.3 for name, array in weights.items()},
                scheme,
                encoder,
                tokenizer,
            )
        teacher = Teacher.start(scheme, style, rng, None, languages)
        checkpoint = checkpoint_of(teacher.architecture)
        [folder] = {checkpoint.file(name).parent for name in checkpoint.files}
        encoder, tokenizer = _load(str(folder))
        for layer in teacher.architecture["adapted_layers"]:
            for matrix, modules in MATRICES.items():
                changes = torch.from_numpy(low_rank_change(teacher.adapters, layer, matrix)).chunk(
                    len(modules)
                )
                for module, change in zip(modules, changes, strict=True):
                    encoder.get_submodule(f"encoder.layer.{layer}.{module}").weight.data += change
        network = cls(teacher.architecture["pair_width"], teacher.weights, scheme, encoder, tokenizer)
        network.schedule = replace(cls.schedule, seed_passes=4)  # the teacher has less to learn
        return network

    def reader(self, tokens: Tokens) -> Reader:
        def read(batch: SentenceBatch, rng: np.random.Generator | None) -> tuple[np.ndarray, Callable]:
            split = [word_pieces(self.tokenizer, tokens, sentence) for sentence in batch.sentences]
            ids = np.full(
                (len(split), max(len(pieces) for pieces, _ in split)), self.encoder.config.pad_token_id or 0
            )
            mask = np.zeros_like(ids)
            for row, (pieces, _) in enumerate(split):
                ids[row, : len(pieces)], mask[row, : len(pieces)] = pieces, 1
            firsts = np.concatenate([row * ids.shape[1] + places for row, (_, places) in enumerate(split)])
            self.encoder.train(rng is not None)
            with torch.set_grad_enabled(rng is not None), torch.autocast(_DEVICE, torch.bfloat16, _BFLOAT16):
                output = self.encoder(input_ids=_tensor(ids), attention_mask=_tensor(mask))
                hidden = output.last_hidden_state.flatten(0, 1)[_tensor(firsts)].float()
            return hidden.detach().cpu().numpy(), lambda gradient: hidden.backward(_tensor(gradient))

        return read

    def optimiser(self) -> Callable[[float], None]:
        frozen = int(self.encoder.config.num_hidden_layers * self.frozen_share)
        for name, parameter in self.encoder.named_parameters():
            layer = re.search(r"\.(\d+)\.", name)
            parameter.requires_grad_(int(layer[1]) >= frozen if layer else "embed" not in name)
        parameters = [parameter for parameter in self.encoder.parameters() if parameter.requires_grad]
        adam, move_heads = torch.optim.AdamW(parameters, fused=True), super().optimiser()
        # The encoder moves far more slowly than the heads, and a wide one more slowly still.
        rate_ratio = self.encoder.config.hidden_size / 48

        def move(rate: float) -> None:
            torch.nn.utils.clip_grad_norm_(parameters, 1.0)
            adam.param_groups[0]["lr"] = rate / rate_ratio
            adam.step()
            adam.zero_grad()
            move_heads(rate)

        return move

    def state(self) -> State:
        arrays = {
            _PREFIX + name: value.cpu().half().numpy() for name, value in self.encoder.state_dict().items()
        }
        arrays["splitter"] = np.frombuffer(self.tokenizer.to_str().encode(), np.uint8)
        settings, heads = super().state()
        return settings, {**heads, **arrays}

    @classmethod
    def from_state(cls, state: State) -> Self:
        settings, arrays = state
        pair_width = settings["architecture"]["pair_width"]
        config = transformers.AutoConfig.for_model(**settings["architecture"]["encoder"])
        encoder = transformers.AutoModel.from_config(config, trust_remote_code=False)
        encoder.load_state_dict({name: torch.tensor(arrays[_PREFIX + name]) for name in encoder.state_dict()})
        scheme = Scheme.from_settings(settings["scheme"])
        weights = cls.checked(arrays, head_shapes(config.hidden_size, pair_width, scheme))
        network = cls(
            pair_width, weights, scheme, encoder, Tokenizer.from_str(arrays["splitter"].tobytes().decode())
        )
        slope, shift = settings["calibration"]
        network.calibration = (float(slope), float(shift))
        return network


def _load(name: str) -> tuple[Any, Tokenizer]:
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        encoder = transformers.AutoModel.from_pretrained(name, use_safetensors=True)
        return encoder, transformers.AutoTokenizer.from_pretrained(name).backend_tokenizer
    except (OSError, ValueError) as error:
        raise UnavailableError(
            f"Could not load the encoder {name!r}. Offline, name a folder: "
            f"--learner transformer:FOLDER. {error}"
        ) from error


def _in_integers(layer: Any) -> Callable[[Any], Any]:
    """A linear layer's forward pass, by our faster product wherever no gradient has to pass through."""
    plain, packed = layer.forward, list[Packed]()

    def forward(inputs: Any) -> Any:
        if torch.is_grad_enabled() and (inputs.requires_grad or layer.weight.requires_grad):
            packed.clear()
            return plain(inputs)
        if not packed:
            packed.append(pack(layer.weight.detach().numpy().T))
        outputs = affine(inputs.flatten(0, -2).contiguous().numpy(), packed[0], layer.bias.detach().numpy())
        return torch.from_numpy(outputs).unflatten(0, inputs.shape[:-1])

    return forward


def _tensor(array: np.ndarray) -> Any:
    return torch.from_numpy(array).to(_DEVICE)
