// The expression language. Alternatives bind from tightest to loosest, so -x^2 is -(x^2).
grammar Formula;

statement : left=expression (TILDE family=NAME '(' (argument (',' argument)*)? ')')? EOF ;

argument : (NAME '=')? expression ;

expression
  : source=expression '[' index=expression ']'                                   # Index
  | source=expression '[' from=NUMBER? ':' to=NUMBER? ']'                        # Slice
  | <assoc=right> left=expression op=('^' | '**') right=expression               # Binary
  | op=('-' | '+') expression                                                    # Sign
  | left=expression op=('*' | '/') right=expression                              # Binary
  | left=expression op=('+' | '-') right=expression                              # Binary
  | left=expression op=('<' | '<=' | '>' | '>=' | '==' | '!=') right=expression  # Comparison
  | NAME '(' (expression (',' expression)*)? ')'                                 # Call
  | '(' expression ')'                                                           # Group
  | '[' expression (',' expression)* ']'                                         # Vector
  | (NAME | QUOTED_NAME)                                                         # Name
  | NUMBER                                                                       # Number
  | LABEL                                                                        # Label
  ;

TILDE : '~' ;
NAME : WORD ('.' WORD)* ;
QUOTED_NAME : '`' ~'`'+ '`' ;
NUMBER : ([0-9]+ ('.' [0-9]*)? | '.' [0-9]+) ([eE] [+-]? [0-9]+)? ;
LABEL : '\'' ~'\''* '\'' | '"' ~'"'* '"' ;
SPACE : [\p{White_Space}]+ -> skip ;

// Lets the parser, which knows what it expected, report a stray character.
STRAY : . ;

fragment WORD : [\p{L}_] [\p{L}\p{N}_]* ;
