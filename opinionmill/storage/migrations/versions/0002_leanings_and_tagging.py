"""Add the ratings' leanings, two counts for each round, and runs that tag a file."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column("shards", sa.Column("leanings", sa.LargeBinary))
    op.add_column("rounds", sa.Column("settled", sa.Integer))
    op.add_column("rounds", sa.Column("disputed", sa.Integer))
    op.add_column("runs", sa.Column("kind", sa.Text, nullable=False, server_default="bootstrap"))
    op.create_table(
        "batches",
        sa.Column("run_id", sa.Integer, sa.ForeignKey("runs.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("stage", sa.Text, primary_key=True),
        sa.Column("number", sa.Integer, primary_key=True),
        sa.Column("data", sa.LargeBinary, nullable=False),
    )
