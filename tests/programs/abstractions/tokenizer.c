// A scanner over a string, with a cursor that its helpers share.
#include <stdio.h>
#include <string.h>

typedef struct { const char *text; size_t length, at; } Cursor;
typedef enum { END, NUMBER, WORD, SIGN } Kind;
typedef struct { Kind kind; unsigned value; } Token;

static int peek(const Cursor *c) { return c->at < c->length ? c->text[c->at] : 0; }
static int take(Cursor *c) { int next = peek(c); c->at++; return next; }
static int is_digit(int c) { return c >= '0' && c <= '9'; }
static int is_letter(int c) { return (c >= 'a' && c <= 'z') || c == '_'; }

static Token next_token(Cursor *c) {
  while (peek(c) == ' ') take(c);
  Token token = {END, 0};
  if (is_digit(peek(c))) {
    for (token.kind = NUMBER; is_digit(peek(c));) token.value = token.value * 10 + take(c) - '0';
  } else if (is_letter(peek(c))) {
    for (token.kind = WORD; is_letter(peek(c));) token.value = token.value * 31 + take(c);
  } else if (peek(c)) {
    token = (Token){SIGN, take(c)};
  }
  return token;
}

int main(void) {
  static char text[40000];
  size_t length = 0;
  for (int i = 0; i < 1200; i++) length += sprintf(text + length, "total_sum = %d + (item * 7); ", i);
  unsigned sums[4] = {0};
  Cursor cursor = {text, strlen(text), 0};
  for (Token token; (token = next_token(&cursor)).kind != END;) sums[token.kind] += token.value;
  printf("%u %u %u\n", sums[NUMBER], sums[WORD], sums[SIGN]);
}
