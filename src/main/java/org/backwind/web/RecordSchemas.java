package org.backwind.web;

import io.swagger.v3.core.converter.AnnotatedType;
import io.swagger.v3.core.converter.ModelConverter;
import io.swagger.v3.core.converter.ModelConverterContext;
import io.swagger.v3.core.util.Json31;
import io.swagger.v3.oas.models.media.JsonSchema;
import io.swagger.v3.oas.models.media.Schema;
import java.lang.reflect.AnnotatedParameterizedType;
import java.lang.reflect.RecordComponent;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;
import org.springframework.util.StringUtils;

/** Tells generated clients which fields of a record are always there, and which may be null. */
@Component
final class RecordSchemas implements ModelConverter {
  @Override
  public @Nullable Schema<?> resolve(
      AnnotatedType type, ModelConverterContext context, Iterator<ModelConverter> chain) {
    Class<?> raw = Json31.mapper().constructType(type.getType()).getRawClass();
    if (raw == Download.class) {
      return new JsonSchema().types(Set.of("string")).format("binary");
    }
    Schema<?> resolved = chain.hasNext() ? chain.next().resolve(type, context, chain) : null;
    if (resolved != null && raw.isRecord()) {
      Schema<?> model =
          resolved.get$ref() == null
              ? resolved
              : context.getDefinedModels().get(StringUtils.getFilename(resolved.get$ref()));
      if (model != null && model.getProperties() != null) {
        describe(raw, model);
      }
    }
    return resolved;
  }

  private static void describe(Class<?> record, Schema<?> model) {
    for (RecordComponent component : record.getRecordComponents()) {
      Schema<?> property = model.getProperties().get(component.getName());
      if (property != null) {
        model.addProperty(component.getName(), withNulls(property, component.getAnnotatedType()));
      }
    }
    model.setRequired(List.copyOf(model.getProperties().keySet()));
  }

  /** Follows lists and maps down to their elements. */
  private static Schema<?> withNulls(Schema<?> schema, java.lang.reflect.AnnotatedType type) {
    if (type instanceof AnnotatedParameterizedType generic) {
      var arguments = generic.getAnnotatedActualTypeArguments();
      var element = arguments[arguments.length - 1];
      if (schema.getItems() != null) {
        schema.setItems(withNulls(schema.getItems(), element));
      } else if (schema.getAdditionalProperties() instanceof Schema<?> values) {
        schema.setAdditionalProperties(withNulls(values, element));
      }
    }
    return type.isAnnotationPresent(Nullable.class) ? orNull(schema) : schema;
  }

  private static Schema<?> orNull(Schema<?> property) {
    if (property.get$ref() != null) {
      return new JsonSchema().anyOf(List.of(property, new JsonSchema().types(Set.of("null"))));
    }
    if (property.getTypes() != null && !property.getTypes().contains("null")) {
      property.setTypes(new LinkedHashSet<>(property.getTypes()));
      property.addType("null");
    }
    return property;
  }
}
