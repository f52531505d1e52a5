FROM python:3.11-slim AS build
WORKDIR /source
COPY . .
RUN python -m venv /opt/sayso \
    && /opt/sayso/bin/pip install --no-cache-dir --requirement requirements.txt \
    && /opt/sayso/bin/pip install --no-cache-dir --constraint requirements-dev.txt '.[llm]'

FROM python:3.11-slim
RUN useradd --create-home --uid 1000 sayso && install -d -o sayso -m 700 /data
COPY --from=build /opt/sayso /opt/sayso
# The cache holds the embedding model and the compiled scanner rules, so it is kept with the data.
ENV PATH=/opt/sayso/bin:$PATH SAYSO_HOME=/data XDG_CACHE_HOME=/data/cache PORT=3000
USER sayso
WORKDIR /home/sayso
VOLUME /data
EXPOSE 3000
CMD ["sayso", "serve", "--host", "0.0.0.0"]
