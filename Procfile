release: sayso migrate
web: sayso web --host ${SAYSO_HOST:-0.0.0.0}
worker: sayso worker
beat: sayso beat
