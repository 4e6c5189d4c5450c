package org.backwind.web;

import org.apache.catalina.core.StandardHost;
import org.apache.coyote.ContinueResponseTiming;
import org.apache.coyote.http11.AbstractHttp11Protocol;
import org.springframework.boot.tomcat.TomcatConnectorCustomizer;
import org.springframework.boot.tomcat.TomcatContextCustomizer;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.http.converter.HttpMessageConverters;
import org.springframework.web.servlet.config.annotation.WebMvcConfigurer;

@Configuration(proxyBeanMethods = false)
class WebConfiguration implements WebMvcConfigurer {
  private static final int SOCKET_BUFFER_BYTES = 1 << 16;

  @Override
  public void configureMessageConverters(HttpMessageConverters.ServerBuilder converters) {
    converters.addCustomConverter(new Download.Converter());
  }

  @Bean
  TomcatContextCustomizer problemsFromTomcat() {
    return context ->
        ((StandardHost) context.getParent()).setErrorReportValveClass(ProblemValve.class.getName());
  }

  @Bean
  TomcatConnectorCustomizer connector() {
    return connector -> {
      connector.setProperty("socket.appReadBufSize", Integer.toString(SOCKET_BUFFER_BYTES));
      // A client that expects 100 Continue hears a refusal before it sends gigabytes.
      ((AbstractHttp11Protocol<?>) connector.getProtocolHandler())
          .setContinueResponseTiming(ContinueResponseTiming.ON_REQUEST_BODY_READ.toString());
    };
  }
}
