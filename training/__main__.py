"""Rebuild the teachers, the starter and the encoder's network: python -m training DATA_FOLDER WORK_FOLDER

Stopped and run again, it picks up from what WORK_FOLDER holds.
"""

import sys
from pathlib import Path

import numpy as np

from training import soft_labels, students
from training.rehearsal import ship_rehearsal
from training.teacher import ship_teachers
from training.word_vectors import word_vectors


def main(data: Path, work: Path) -> None:
    work.mkdir(parents=True, exist_ok=True)
    vectors, labels = work / "vectors.npz", work / "labels"
    ship_rehearsal()
    ship_teachers(data, work)
    soft_labels.label(soft_labels.pool(data), labels)
    if not vectors.exists():
        np.savez(vectors, **word_vectors(data))
    for settings in (students.STARTER, students.ENCODER):
        students.ship_student(settings, data, labels, dict(np.load(vectors)))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:3]))
