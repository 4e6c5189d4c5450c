package org.backwind.database;

import java.io.IOException;
import org.backwind.node.Settings;
import org.springframework.boot.jdbc.autoconfigure.JdbcConnectionDetails;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Condition;
import org.springframework.context.annotation.ConditionContext;
import org.springframework.context.annotation.Conditional;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.env.Environment;
import org.springframework.core.type.AnnotatedTypeMetadata;
import org.springframework.util.StringUtils;

/** Uses the embedded database unless a datasource is set. */
@Configuration(proxyBeanMethods = false)
@Conditional(EmbeddedConfiguration.NoDatasource.class)
class EmbeddedConfiguration {
  static final class NoDatasource implements Condition {
    @Override
    public boolean matches(ConditionContext context, AnnotatedTypeMetadata metadata) {
      return isWanted(context.getEnvironment());
    }
  }

  static boolean isWanted(Environment environment) {
    return !StringUtils.hasText(environment.getProperty("spring.datasource.url"));
  }

  @Bean
  EmbeddedDatabase embeddedDatabase(Settings settings) throws IOException {
    return EmbeddedDatabase.start(settings.dataDir().toPath());
  }

  @Bean
  JdbcConnectionDetails connectionDetails(EmbeddedDatabase database) throws IOException {
    Address address = database.address();
    return new JdbcConnectionDetails() {
      @Override
      public String getJdbcUrl() {
        return address.url();
      }

      @Override
      public String getUsername() {
        return address.user();
      }

      @Override
      public String getPassword() {
        return address.password();
      }
    };
  }
}
