"""The public encoders that shipped weights build on: pinned, checksummed and downloaded once."""

import hashlib
import os
from dataclasses import dataclass
from pathlib import Path

from opinionmill.errors import UnavailableError


@dataclass(frozen=True, eq=False)
class Checkpoint:
    repository: str
    revision: str
    files: dict[str, str]  # the SHA-256 of each
    width: int  # of a layer
    megabytes: int
    folder_variable: str  # names a folder with the files, for a machine with no network
    user: str  # what needs it
    way_out: str

    def file(self, name: str) -> Path:
        folder = os.environ.get(self.folder_variable)
        path = Path(folder) / name if folder else self._downloaded(name)
        if not path.is_file():
            raise UnavailableError(f"{self.folder_variable} names {folder}, which holds no {name}.")
        with path.open("rb") as stream:
            if hashlib.file_digest(stream, "sha256").hexdigest() != self.files[name]:
                raise UnavailableError(
                    f"{path.resolve()} is not the {name} of {self.repository} at revision {self.revision}: "
                    "its checksum differs. Delete it, and fetch it again."
                )
        return path

    def _downloaded(self, name: str) -> Path:
        import huggingface_hub

        cached = huggingface_hub.try_to_load_from_cache(self.repository, name, revision=self.revision)
        if isinstance(cached, str):
            return Path(cached)
        try:
            return Path(huggingface_hub.hf_hub_download(self.repository, name, revision=self.revision))
        except Exception as error:  # the hub's client passes on those of its HTTP library too
            raise UnavailableError(
                f"{self.user} downloads {self.repository} ({self.megabytes} MB) once, and could not "
                f"reach it. {self.way_out}; or copy that repository's {', '.join(self.files)} into a "
                f"folder and set {self.folder_variable} to it."
            ) from error


MINILM = Checkpoint(
    "Xenova/all-MiniLM-L6-v2",
    "751bff37182d3f1213fa05d7196b954e230abad9",
    {
        "onnx/model_quantized.onnx": "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
        "tokenizer.json": "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
    },
    384,
    23,
    "OPINIONMILL_ENCODER",
    "The encoder learner",
    "Use --learner compact, which needs no network",
)
MULTILINGUAL_MINILM = Checkpoint(
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    {
        "model.safetensors": "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b",
        "tokenizer.json": "2c3387be76557bd40970cec13153b3bbf80407865484b209e655e5e4729076b8",
    },
    384,
    480,
    "OPINIONMILL_REPORT_ENCODER",
    "A report with reviews or problems in other languages than English",
    "Report on English alone, which needs no network",
)
ROBERTA = Checkpoint(
    "FacebookAI/roberta-base",
    "e2da8e2f811d1448a5b465c236feacd80ffbac7b",
    {
        "config.json": "ef0185e2aae6e06c5f105a285006952c340e20c7dbf43c86ec82601b13fc45e9",
        "model.safetensors": "5bde1d28afb363d0103324efeb5afc8b2b397fe5e04beabb9b1ef355255ade81",
        "tokenizer.json": "847bbeab6174d66a88898f729d52fa8d355fafe1bea101cf960dd404581df70e",
    },
    768,
    500,
    "OPINIONMILL_TEACHER_ENCODER",
    "The teacher",
    "Use the starter model or --learner compact, which need no network",
)
XLM_ROBERTA = Checkpoint(
    "FacebookAI/xlm-roberta-base",
    "e73636d4f797dec63c3081bb6ed5c7b0bb3f2089",
    {
        "config.json": "d66ed8cd4f2a93b358c245e50736fa389ed4f35c0bae7aad0b32abb20c62b579",
        "model.safetensors": "6fd4797bc397c3b8b55d6bb5740366b57e6a3ce91c04c77f22aafc0c128e6feb",
        "tokenizer.json": "a898ea75433890f6610f4e470b8ebeb0c21dce5c8dd61f892eb09eb5919d2e2c",
    },
    768,
    1120,
    "OPINIONMILL_MULTILINGUAL_ENCODER",
    "Reading other languages than English",
    "To tag the English reviews alone, use --model teacher:english",
)
TEACHER_ENCODERS = {checkpoint.repository: checkpoint for checkpoint in [ROBERTA, XLM_ROBERTA]}
