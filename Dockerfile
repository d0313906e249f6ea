ARG BASE=python:3.13-slim

FROM ${BASE} AS build
COPY pyproject.toml constraints.txt README.md LICENSE /source/
COPY app /source/app
COPY bkcore /source/bkcore
COPY static /source/static
COPY deploy/container.sh /opt/bk-explorer/
RUN python3 -m venv /opt/bk-explorer/venv \
    && /opt/bk-explorer/venv/bin/pip install --no-cache-dir -c /source/constraints.txt /source
RUN sh /opt/bk-explorer/container.sh compile

FROM ${BASE}
COPY --from=build /opt/bk-explorer /opt/bk-explorer
ENV PATH=/opt/bk-explorer/venv/bin:$PATH \
    PYTHONDONTWRITEBYTECODE=1 \
    MALLOC_ARENA_MAX=2 \
    BK_EXPLORER_ADDRESS=0.0.0.0 \
    BK_EXPLORER_BROWSER=false
USER 10001:10001
EXPOSE 5006
HEALTHCHECK --interval=5s --timeout=4s --start-period=20s \
    CMD ["sh", "/opt/bk-explorer/container.sh", "health"]
ENTRYPOINT ["sh", "/opt/bk-explorer/container.sh"]
CMD ["serve"]
