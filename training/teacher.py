"""Fine-tune the teachers' encoders by low-rank changes. It saves as it goes, and picks up from there."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from opinionmill.formats.container import under
from opinionmill.neural.encoders.checkpoints import ROBERTA, XLM_ROBERTA, Checkpoint
from opinionmill.neural.encoders.pieces import joined_pieces
from opinionmill.neural.encoders.roberta import Roberta
from opinionmill.neural.frontends.teacher import Teacher, low_rank_shapes
from opinionmill.neural.layers import Weights, dropout, random_weights, scatter_rows
from opinionmill.neural.network import Architecture, Reader
from opinionmill.neural.training.schedule import SentenceBatch, shuffled_batches
from opinionmill.neural.training.styles import POINTS, SHORT_SPANS
from opinionmill.neural.training.targets import labelled_targets
from opinionmill.system.atomic import replacing
from opinionmill.text.tagged import align
from opinionmill.text.tokens import Tokens
from training import corpora
from training.multitask import SCHEMES, Task, learn_together, ship

# For each encoder: how often each style's labels are read, and its file.
TEACHERS = {
    ROBERTA: ({POINTS: 2.6, SHORT_SPANS: 0.45}, Teacher.shipped),
    XLM_ROBERTA: ({POINTS: 2.4, SHORT_SPANS: 0.3}, Teacher.shipped_multilingual),
}
ADAPTED_LAYERS, RANK, PAIR_WIDTH = [*range(3, 12)], 16, 64
BATCH_TOKENS = 440
RATE = 9e-4
CHECKPOINT_STEPS = 100
_PROVENANCE = {"data": "Model-labelled English reviews, model-written texts, and DMASTE's training splits"}

Arrays = dict[str, np.ndarray]  # the low-rank changes, and each style's heads under `style/`


class TeacherInTraining(Teacher):
    """Its low-rank changes are among the weights that move. Two threads share each batch."""

    encoder: Roberta
    dropout = 0.1
    threads = ThreadPoolExecutor(2)

    def reader(self, tokens: Tokens) -> Reader:
        def read(batch: SentenceBatch, rng: np.random.Generator | None) -> tuple[np.ndarray, Callable]:
            sequences, firsts = joined_pieces(self.encoder.tokenizer, tokens, batch.sentences)
            starts = np.cumsum([0, *map(len, sequences)])
            middle = max(int(np.abs(starts - starts[-1] / 2).argmin()), 1)
            halves = [half for half in (sequences[:middle], sequences[middle:]) if half]
            views = [Weights(self.weights) for _ in halves]
            outputs, backwards = zip(*self.threads.map(self.encoder.encode, halves, views), strict=True)
            hidden, drop_back = dropout(np.concatenate(outputs)[firsts], self.dropout, rng)

            def backward(gradient: np.ndarray) -> None:
                at_pieces = np.split(
                    scatter_rows(drop_back(gradient), firsts[:, None], starts[-1]), [starts[middle]]
                )
                list(self.threads.map(lambda back, part: back(part), backwards, at_pieces))
                for name in views[0].gradients:
                    self.weights.gradients[name] = sum(view.gradients[name] for view in views)

            return hidden, backward

        return read


def ship_teachers(data: Path, work: Path) -> None:
    for encoder, (passes, file) in TEACHERS.items():
        arrays = _trained(encoder, passes, data, work / f"{file.stem}.npz")
        teacher = Teacher(_architecture(encoder), under(f"{POINTS}/", arrays), SCHEMES[POINTS])
        teacher.adapters = _adapters(arrays)
        ship(teacher, under(f"{SHORT_SPANS}/", arrays), data, _PROVENANCE, file)


def _trained(encoder: Checkpoint, passes: dict[str, float], data: Path, progress_file: Path) -> Arrays:
    rng, architecture = np.random.default_rng(0), _architecture(encoder)
    arrays = {
        name: array * name.endswith("down")  # the changes start at zero
        for name, array in random_weights(low_rank_shapes(architecture), rng).items()
    }
    TeacherInTraining.encoder = Roberta(encoder, {})
    tasks = []
    for style, count in passes.items():
        scheme = SCHEMES[style]
        heads = random_weights(Teacher.shapes(architecture, scheme), rng)
        arrays |= {f"{style}/{name}": 0.3 * array for name, array in heads.items()}
        examples = align(corpora.labelled(data, style))
        lengths = np.diff(examples.tokens.sentence_starts)
        whole, part = divmod(count, 1)
        orders = [rng.permutation(len(lengths))[: int(part * len(lengths))]]
        orders += [np.arange(len(lengths))] * int(whole)
        network = TeacherInTraining(architecture, _adapters(arrays) | under(f"{style}/", arrays), scheme)
        batches = shuffled_batches(orders, lengths, BATCH_TOKENS, rng)
        tasks.append(Task(network, examples.tokens, labelled_targets(examples, scheme), batches))

    saved = np.load(progress_file) if progress_file.exists() else {**arrays, "step": 0}
    for name, array in arrays.items():
        array[...] = saved[name]
    for step, steps in learn_together(tasks, RATE, int(saved["step"])):
        if step % CHECKPOINT_STEPS == 0 or step == steps:
            with replacing(progress_file) as stream:
                np.savez(stream, step=step, **arrays)
            print(f"{progress_file.stem}: step {step} of {steps}", flush=True)
    return arrays


def _architecture(encoder: Checkpoint) -> Architecture:
    sizes = {"adapted_layers": ADAPTED_LAYERS, "rank": RANK, "pair_width": PAIR_WIDTH}
    return {"encoder": encoder.repository, **sizes}


def _adapters(arrays: Arrays) -> Arrays:
    return {name: array for name, array in arrays.items() if name.startswith("adapter.")}
