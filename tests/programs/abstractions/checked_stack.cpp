// A stack machine whose errors are exceptions, with a destructor on the way out.
#include <array>
#include <cstdio>
#include <stdexcept>

class Stack {
  std::array<long, 8> items{};
  std::size_t size = 0;

public:
  void push(long item) { items.at(size) = item; size++; }
  long pop() {
    if (size == 0) throw std::underflow_error("empty");
    return items[--size];
  }
};

struct Tally {
  int &total;
  ~Tally() { total++; }
};

static long evaluate(unsigned program, int &runs) {
  Tally tally{runs};
  Stack stack;
  stack.push(1);
  stack.push(2);
  for (; program; program /= 3) {
    if (program % 3) { stack.push(program % 11); continue; }
    long top = stack.pop();
    stack.push(top + stack.pop());
  }
  return stack.pop();
}

int main() {
  long sum = 0;
  int runs = 0, failures = 0;
  for (unsigned program = 0; program < 6000; program++) {
    try { sum += evaluate(program, runs); } catch (const std::exception &) { failures++; }
  }
  std::printf("%ld %d %d\n", sum, runs, failures);
}
