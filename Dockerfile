FROM python:3.12-slim

ENV PYTHONUNBUFFERED=1 CROWDQA_DATA_DIR=/data NUMBA_CACHE_DIR=/data/compiled HF_HOME=/data/huggingface
WORKDIR /source
COPY . .
RUN pip install --no-cache-dir --constraint constraints.txt '.[embeddings,s3]' \
    && useradd --create-home crowdqa \
    && install -d -o crowdqa -m 700 /data

USER crowdqa
WORKDIR /home/crowdqa
VOLUME /data
EXPOSE 8000
CMD ["crowdqa", "serve", "--host", "0.0.0.0"]
