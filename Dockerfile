FROM python:3.12-slim AS build
WORKDIR /src
# On their own, so that a change to the code reuses this layer.
COPY requirements.txt .
RUN python -m venv --without-pip /opt/flakewarden \
    && python -m pip --python /opt/flakewarden/bin/python install --no-cache-dir --no-deps -r requirements.txt
COPY . .
RUN python -m pip --python /opt/flakewarden/bin/python install --no-cache-dir --no-deps . \
    && python -m pip --python /opt/flakewarden/bin/python check

FROM python:3.12-slim
COPY --from=build /opt/flakewarden /opt/flakewarden
RUN useradd --uid 10001 --no-create-home --home-dir /data flakewarden \
    && install --directory --owner flakewarden --group flakewarden /data
ENV PATH=/opt/flakewarden/bin:$PATH PYTHONUNBUFFERED=1
# A number, so that Kubernetes can tell that it is not root.
USER 10001
# The default database and policy file are here.
WORKDIR /data
VOLUME /data
EXPOSE 8000
# http.client, since urllib would send this through any proxy that the environment names.
HEALTHCHECK --interval=30s --timeout=10s --start-period=60s \
    CMD ["python", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8000, timeout=5); c.request('GET', '/healthz'); raise SystemExit(c.getresponse().status != 200)"]
# Every command migrates the database when it starts.
ENTRYPOINT ["flakewarden"]
CMD ["serve", "--host", "0.0.0.0", "--port", "8000"]
