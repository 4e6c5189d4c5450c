FROM eclipse-temurin:17-jdk-noble AS build
WORKDIR /source
COPY .mvn .mvn
COPY mvnw pom.xml ./
COPY db db
COPY examples/methane examples/methane
COPY src/main src/main
RUN --mount=type=cache,target=/root/.m2 ./mvnw --batch-mode --quiet -Dmaven.test.skip package \
 && java -Djarmode=tools -jar target/backwind.jar extract --destination /backwind

# OpenBLAS needs glibc 2.35 or later, so not Alpine.
FROM eclipse-temurin:17-jre-noble
RUN useradd --system --create-home --uid 10001 backwind && install -d -o backwind /data
COPY --from=build /backwind /opt/backwind
USER backwind
ENV BACKWIND_DATA_DIR=/data
VOLUME /data
EXPOSE 8080
HEALTHCHECK --start-period=60s CMD ["bash", "-c", "exec 3<>/dev/tcp/127.0.0.1/8080 && printf 'GET /actuator/health/readiness HTTP/1.0\\r\\nHost: localhost\\r\\n\\r\\n' >&3 && grep -q '\"UP\"' <&3"]
ENTRYPOINT ["java", "-jar", "/opt/backwind/backwind.jar"]
