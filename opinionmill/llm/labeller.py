"""Labelling texts with a language model: announce, ask, check, store."""

import hashlib
import heapq
import threading
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed

from opinionmill.errors import InputError, UnavailableError
from opinionmill.llm.answer_store import AnswerStore
from opinionmill.llm.chat import Chat, RefusedRequestError
from opinionmill.llm.prompt import conversation, correction, parse_answer
from opinionmill.text.record import Opinion, Passage
from opinionmill.text.training_set import Progress

SAMPLE_TEXTS = 400
LONGEST_TEXT = 1500  # characters; a longer review is not sampled
ANSWER_TOKENS = (1500, 6000)  # for the first answer, and for the one after a cut-off answer
_REQUESTS_AT_ONCE = 4
_MOST_FALSE_STARTS = 20  # unusable answers, with no usable one, after which no more is sent


class Labeller:
    """`tell` is given each line that the user should read, the first of them before anything is sent."""

    def __init__(
        self,
        model: str,
        tell: Callable[[str], None] = lambda line: None,
        progress: Progress = lambda done, total: None,
    ) -> None:
        self.model, self._chat = model, Chat(model)
        self._store = AnswerStore(self._chat.address, model)
        self._tell, self._progress = tell, progress
        self._last_fault = "its stored answers were unusable"

    def label(self, texts: Sequence[str]) -> list[Passage]:
        """Those of the texts that got a usable answer, in order. Only texts never asked about are sent."""
        chat, texts = self._chat, list(dict.fromkeys(texts))
        if not texts:
            raise InputError(
                f"No review is left for {self.model} to label, of 3 words to {LONGEST_TEXT:,} characters."
            )
        unasked = [text for text in texts if text not in self._store]
        if unasked:
            rules = sum(len(message["content"].split()) for message in conversation(""))
            self._tell(
                f"Sending {len(unasked):,} texts ({sum(len(text.split()) for text in unasked):,} words) to "
                f"{chat.model} at {chat.address}, each with {rules} words of rules and at most twice. "
                f"{len(texts) - len(unasked):,} more are answered already."
            )
            self._ask_all(unasked)
        else:
            self._tell(f"The answers of {chat.model} for all {len(texts):,} texts are stored. None is sent.")
        answers = ((text, self._store[text]) for text in texts if text in self._store)
        labelled = [Passage(text=text, opinions=found) for text, found in answers if found is not None]
        if not labelled:
            raise self._useless()
        if unusable := len(texts) - len(labelled):
            self._tell(f"{unusable:,} of the {len(texts):,} texts got no usable answer.")
        return labelled

    def _ask_all(self, texts: list[str]) -> None:
        """After a fault or Ctrl-C nothing more is sent, and the answers on their way are still stored."""
        stopping = threading.Event()

        def ask(text: str) -> bool:
            try:
                return not stopping.is_set() and self._ask(text)
            except BaseException:
                stopping.set()
                raise

        with ThreadPoolExecutor(_REQUESTS_AT_ONCE) as threads:
            try:
                usable = 0
                for done, answer in enumerate(as_completed([threads.submit(ask, text) for text in texts]), 1):
                    usable += answer.result()
                    self._progress(done, len(texts))
                    if not usable and done >= _MOST_FALSE_STARTS and not stopping.is_set():
                        raise self._useless()
            except UnavailableError as error:
                raise UnavailableError(f"{error}\nAnswers so far are stored, and not asked again.") from None
            finally:
                stopping.set()

    def _ask(self, text: str) -> bool:
        """Store the text's labels, with one more try after a bad answer. Returns whether they are usable."""
        try:
            opinions = self._checked_answer(text)
        except RefusedRequestError as error:  # not stored: it cost nothing, and the server may be mended
            self._last_fault = str(error)
            return False
        self._store.add(text, opinions)
        return opinions is not None

    def _checked_answer(self, text: str) -> list[Opinion] | None:
        messages, most_tokens = conversation(text), ANSWER_TOKENS[0]
        for _ in range(2):
            reply = self._chat.reply(messages, most_tokens)
            if reply.cut_off:
                self._last_fault, most_tokens = "the answer was cut off", ANSWER_TOKENS[1]
                continue
            try:
                return parse_answer(reply.content, text)
            except ValueError as fault:
                self._last_fault = "the answer did not fit the review"
                messages = [*messages, *correction(reply.content, str(fault))]
        return None

    def _useless(self) -> UnavailableError:
        return UnavailableError(f"{self.model} gave no usable label. The last fault: {self._last_fault}")


def sample_to_label(texts: Iterable[str]) -> list[str]:
    """A sample chosen by hash: the same for any order or random seed, and much the same as a file grows."""
    fitting = (text for text in texts if len(text) <= LONGEST_TEXT and len(text.split()) > 2)
    return heapq.nsmallest(SAMPLE_TEXTS, fitting, key=lambda text: hashlib.blake2b(text.encode()).digest())
