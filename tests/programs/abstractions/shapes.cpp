// Virtual calls on objects that unique pointers own, and a range class of one's own.
#include <cstdio>
#include <memory>
#include <vector>

struct Shape {
  virtual ~Shape() = default;
  virtual long area(long zoom) const = 0;
};
struct Square : Shape {
  long side;
  explicit Square(long side) : side(side) {}
  long area(long zoom) const override { return side * side * zoom; }
};
struct Box : Shape {
  long width, height;
  Box(long width, long height) : width(width), height(height) {}
  long area(long zoom) const override { return width * height * zoom; }
};

struct Range {
  struct Iterator {
    int at;
    int operator*() const { return at; }
    void operator++() { at++; }
    bool operator!=(Iterator other) const { return at != other.at; }
  };
  int stop;
  Iterator begin() const { return {0}; }
  Iterator end() const { return {stop}; }
};

int main() {
  std::vector<std::unique_ptr<Shape>> shapes;
  for (int i : Range{300}) {
    if (i % 3) shapes.push_back(std::make_unique<Square>(i));
    else shapes.push_back(std::make_unique<Box>(i, i + 2));
  }
  long total = 0;
  for (int zoom : Range{100})
    for (const auto &shape : shapes) total += shape->area(zoom);
  Square unit(3);
  const Shape &known = unit;
  for (int zoom : Range{20000}) total ^= known.area(zoom);
  std::printf("%ld\n", total);
}
