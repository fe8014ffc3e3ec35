# pycld2 has no wheel for this Python, and the slim image has no compiler.
FROM python:3.14 AS wheels
COPY constraints.txt /src/
RUN pip wheel --no-cache-dir -c /src/constraints.txt --wheel-dir /wheels pycld2

FROM python:3.14-slim

# Set to [transformer] for workers that fine-tune.
ARG EXTRAS=""

COPY pyproject.toml constraints.txt README.md LICENSE NOTICE /src/
COPY opinionmill /src/opinionmill
COPY --from=wheels /wheels /src/wheels
RUN pip install --no-cache-dir -c /src/constraints.txt /src/wheels/*.whl "/src${EXTRAS}" \
    && rm -r /src \
    && useradd --create-home --uid 10001 mill \
    && install -d -o mill -g mill /home/mill/.cache

USER mill
WORKDIR /home/mill
ENV NUMBA_CACHE_DIR=/home/mill/.cache/numba XDG_STATE_HOME=/home/mill/.cache/state PYTHONUNBUFFERED=1
CMD ["opinionmill", "--help"]
