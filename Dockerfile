# docker build -t flightd .
# docker run -p 127.0.0.1:32010:32010 -v "$PWD/lake:/lake:ro" flightd serve /lake --insecure
FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -ldflags='-s -w' -o /image/flightd ./cmd/flightd && mkdir -m 1777 /image/tmp

FROM scratch
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /image/ /
USER 65532:65532
ENV FLIGHTD_LISTEN=0.0.0.0:32010 FLIGHTD_LOG_FORMAT=json
EXPOSE 32010
ENTRYPOINT ["/flightd"]
CMD ["serve", "--config", "/etc/flightd/flightd.toml"]
