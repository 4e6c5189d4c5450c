server:
  address: 127.0.0.1
  tomcat:
    max-swallow-size: 64MB
    max-keep-alive-requests: -1
    connection-timeout: 60s

spring:
  application:
    name: backwind
  main:
    banner-mode: off
  autoconfigure:
    exclude: org.springframework.boot.security.autoconfigure.UserDetailsServiceAutoConfiguration
  datasource:
    hikari:
      maximum-pool-size: 16
      minimum-idle: 4
      connection-timeout: 3000
      validation-timeout: 1000
      # A paused process must not keep its row locks, or no other worker could take its job.
      connection-init-sql: set idle_in_transaction_session_timeout = '10s'
      data-source-properties:
        tcpKeepAlive: true
        socketTimeout: 300
        logServerErrorDetail: false
  flyway:
    connect-retries: 30
    connect-retries-interval: 2s
  lifecycle:
    timeout-per-shutdown-phase: 10s
  mvc:
    servlet:
      load-on-startup: 1
    formcontent:
      filter:
        enabled: false
  security:
    filter:
      # A held answer was authorised when its request came in.
      dispatcher-types: request
  servlet:
    multipart:
      # Routes parse their own parts, once the caller has passed the limits.
      enabled: false

management:
  endpoints:
    web:
      exposure:
        include: health, prometheus
  endpoint:
    health:
      probes:
        enabled: true
      group:
        readiness:
          include: readinessState, db
  health:
    diskspace:
      enabled: false

springdoc:
  api-docs:
    enabled: true
  paths-to-match: /v1/**
  writer-with-order-by-keys: false
  override-with-generic-response: false
  swagger-ui:
    enabled: true
    disable-swagger-default-url: true
    try-it-out-enabled: true
    validator-url: none

logging:
  pattern:
    correlation: "%replace([job %X{job}] ){'\\[job \\] ', ''}"
  level:
    io.zonky: warn
    org.flywaydb: warn
    org.nd4j: warn
    io.jhdf: error
    com.github.kagkarlsson: warn
    com.zaxxer.hikari: error
    # It quotes a malformed header, which may hold a token.
    org.apache.coyote.http11.Http11Processor: warn

# docs/operations.md explains each setting.
backwind:
  data-dir: ${user.home}/.backwind
  workers: 2
  tokens: ""
  heartbeat: 3s
  warm-up: true
  cache-size: 20GB
  limits:
    upload-size: 20GB
    inflated-size: 64GB
    json-size: 256MB
    json-depth: 64
    elements: 20000000
    array-size: 2GB
    queue-length: 10000
    storage: 500GB
    free-disk: 256MB
    request-time: 10m
