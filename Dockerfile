FROM docker.io/library/python:3.13-slim AS build
RUN apt-get update && apt-get install --yes --no-install-recommends gcc && rm -r /var/lib/apt/lists/*
WORKDIR /src
COPY pyproject.toml README.md LICENSE ./
COPY manifest manifest
COPY static static
COPY templates templates
COPY server server
# "[semantic]" adds search by meaning.
ARG EXTRAS=""
RUN python3 -m venv /opt/pocketleaf \
    && /opt/pocketleaf/bin/pip install --no-cache-dir --no-compile ".${EXTRAS}" \
    && /opt/pocketleaf/bin/pip uninstall --yes pip
COPY deploy/trim_image.py ./
RUN /opt/pocketleaf/bin/python trim_image.py && chmod -R a+rX /opt/pocketleaf

FROM docker.io/library/python:3.13-slim
LABEL org.opencontainers.image.title="Pocketleaf" org.opencontainers.image.licenses="MIT"
# The base image has no bytecode, and on a read-only root every process would compile it again.
# Any UID can make its own private folder in /data, so nothing is ever chowned.
RUN python3 -m compileall -qq -x '/(test|idlelib|tkinter|turtledemo|pydoc_data|ensurepip|site-packages)/' \
        "$(python3 -c 'import sysconfig; print(sysconfig.get_path("stdlib"))')" \
    && mkdir -m 1777 /data \
    && mkdir /files
# Tesseract's languages, such as "eng+deu", add OCR and turn it on.
ARG OCR=""
RUN if [ -n "$OCR" ]; then \
        apt-get update \
        && apt-get install --yes --no-install-recommends tesseract-ocr \
            $(printf 'tesseract-ocr-%s ' $(echo "$OCR" | tr '+,_' '  -')) \
        && rm -r /var/lib/apt/lists/*; \
    fi
ENV POCKETLEAF_OCR=${OCR:+true} POCKETLEAF_OCR_LANGUAGES=${OCR}
COPY --from=build /opt/pocketleaf /opt/pocketleaf
ENV PATH=/opt/pocketleaf/bin:$PATH \
    POCKETLEAF_CONTAINER=true \
    POCKETLEAF_DATA_DIR=/data/pocketleaf \
    POCKETLEAF_HOST=0.0.0.0 \
    POCKETLEAF_SOURCES=/files
USER 1000:1000
VOLUME /data
EXPOSE 8484
HEALTHCHECK --interval=30s --timeout=10s --start-period=30s CMD ["python3", "-m", "pocketleaf.cli.probe"]
ENTRYPOINT ["pocketleaf"]
CMD ["serve"]
