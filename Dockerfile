FROM python:3.13-slim AS build
RUN python -m venv /opt/trodden
ENV PATH=/opt/trodden/bin:$PATH PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1
WORKDIR /source

# The dependencies get a layer of their own, which a change to the code leaves cached.
COPY pyproject.toml constraints.txt ./
RUN python -c "import tomllib; print(*tomllib.load(open('pyproject.toml', 'rb'))['project']['dependencies'], sep='\n')" > requirements.txt \
    && pip install --constraint constraints.txt --requirement requirements.txt
COPY README.md ./
COPY app/trodden app/trodden
COPY migrations migrations
RUN pip install --no-deps .

FROM python:3.13-slim
RUN useradd --uid 10001 --user-group --create-home trodden \
    && install --directory --owner trodden --group trodden --mode 700 /data /cache
COPY --from=build /opt/trodden /opt/trodden
ENV PATH=/opt/trodden/bin:$PATH TRODDEN_DATA_DIR=/data TRODDEN_CACHE_DIR=/cache HF_HOME=/cache/huggingface
USER 10001:10001
WORKDIR /home/trodden
VOLUME ["/data", "/cache"]
EXPOSE 8000

# The first start downloads the models.
HEALTHCHECK --interval=10s --timeout=5s --start-period=10m \
    CMD ["python", "-c", "import urllib.request as r; r.build_opener(r.ProxyHandler({})).open('http://127.0.0.1:8000/readyz', timeout=4)"]
ENTRYPOINT ["trodden"]
CMD ["serve", "--host", "0.0.0.0", "--port", "8000"]
