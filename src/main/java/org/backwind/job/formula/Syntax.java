package org.backwind.job.formula;

import static org.backwind.job.document.Wording.quote;

import java.util.ArrayList;
import java.util.List;
import org.antlr.v4.runtime.BaseErrorListener;
import org.antlr.v4.runtime.CharStreams;
import org.antlr.v4.runtime.CommonTokenStream;
import org.antlr.v4.runtime.ParserRuleContext;
import org.antlr.v4.runtime.RecognitionException;
import org.antlr.v4.runtime.Recognizer;
import org.antlr.v4.runtime.Token;
import org.antlr.v4.runtime.atn.PredictionMode;
import org.backwind.job.document.Field;
import org.backwind.job.document.Place;
import org.backwind.job.syntax.FormulaLexer;
import org.backwind.job.syntax.FormulaParser;
import org.backwind.job.syntax.FormulaParser.StatementContext;
import org.jspecify.annotations.Nullable;

/** Parses the text of an expression, within limits. */
final class Syntax {
  private static final int MAX_LENGTH = 10_000;
  private static final int MAX_NESTING = 64;

  /** About what a character costs in nodes, counted in numbers. */
  private static final int VALUES_PER_CHARACTER = 32;

  private Syntax() {}

  static StatementContext parse(Field field, String text) {
    if (text.length() > MAX_LENGTH) {
      throw field.fault("has " + text.length() + " characters; the limit is " + MAX_LENGTH);
    }
    field.reading().claimValues(field, (long) VALUES_PER_CHARACTER * text.length());
    FormulaParser parser =
        new FormulaParser(new CommonTokenStream(lexer(text))) {
          @Override
          public void enterRecursionRule(
              ParserRuleContext context, int state, int rule, int level) {
            if (context.depth() > MAX_NESTING + 1) {
              throw at(field, getCurrentToken())
                  .fault("is nested more than " + MAX_NESTING + " deep");
            }
            super.enterRecursionRule(context, state, rule, level);
          }
        };
    parser.getInterpreter().setPredictionMode(PredictionMode.SLL);
    parser.removeErrorListeners();
    parser.addErrorListener(
        new BaseErrorListener() {
          @Override
          public void syntaxError(
              Recognizer<?, ?> recognizer,
              Object symbol,
              int line,
              int column,
              String message,
              @Nullable RecognitionException cause) {
            Token token = (Token) symbol;
            throw at(field, token).fault(unexpected(token));
          }
        });
    return parser.statement();
  }

  private static String unexpected(Token token) {
    if (token.getType() == Token.EOF) {
      return "ends too soon";
    }
    return switch (token.getText()) {
      case "=" -> "has a single '='; equality is written ==";
      case "'", "\"", "`" -> "has a quotation mark that is not closed";
      default -> "has an unexpected " + quote(token.getText());
    };
  }

  /** A character of a field's text, counted from 1. */
  static Place at(Field field, Token token) {
    return predicate ->
        field.report("at character " + (token.getStartIndex() + 1) + " " + predicate);
  }

  /** The names in a text, other than those of functions. */
  static List<String> names(String text) {
    List<String> names = new ArrayList<>();
    List<? extends Token> tokens =
        text.length() > MAX_LENGTH ? List.of() : lexer(text).getAllTokens();
    for (int i = 0; i < tokens.size(); i++) {
      int type = tokens.get(i).getType();
      String next = i + 1 < tokens.size() ? tokens.get(i + 1).getText() : "";
      if (type == FormulaLexer.QUOTED_NAME || (type == FormulaLexer.NAME && !next.equals("("))) {
        names.add(unquoted(tokens.get(i)));
      }
    }
    return names;
  }

  /** A name, or a label without its quotation marks. */
  static String unquoted(Token token) {
    String text = token.getText();
    return token.getType() == FormulaLexer.NAME ? text : text.substring(1, text.length() - 1);
  }

  private static FormulaLexer lexer(String text) {
    FormulaLexer lexer = new FormulaLexer(CharStreams.fromString(text));
    lexer.removeErrorListeners();
    return lexer;
  }
}
