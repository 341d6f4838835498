# From the root of the checkout: docker build -f deploy/Dockerfile -t localhost/gpu-preflight:VERSION .
FROM debian:12-slim AS build
WORKDIR /src
COPY . .
RUN scripts/build-static

FROM scratch
# For image look-ups at a registry. The API server's CA comes with the ServiceAccount.
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/ca-certificates.crt
COPY --from=build /src/build/release/gpu-preflight-static /gpu-preflight
ENV SSL_CERT_FILE=/etc/ssl/certs/ca-certificates.crt
USER 65532:65532
ENTRYPOINT ["/gpu-preflight"]
CMD ["--help"]
