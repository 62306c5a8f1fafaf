// A tree of heap objects of several classes, with a visitor, exceptions and a virtual destructor.
#include <cstdio>
struct Number;
struct Binary;
struct Visitor {
  virtual void visit(const Number &) = 0;
  virtual void visit(const Binary &) = 0;
};
struct Span { long low, high; };
struct Node {
  virtual ~Node() {}
  virtual Span bounds() const = 0;
  virtual void accept(Visitor &) const = 0;
};
struct Number : Node {
  int value;
  explicit Number(int v) : value(v) {}
  Span bounds() const override {
    if (value < 0) throw value;
    return {value - 1, value + 1};
  }
  void accept(Visitor &v) const override { v.visit(*this); }
};
struct Binary : Node {
  char sign;
  Node *left, *right;
  Binary(char s, Node *l, Node *r) : sign(s), left(l), right(r) {}
  ~Binary() override { delete left, delete right; }
  Span bounds() const override {
    const Span a = left->bounds(), b = right->bounds();
    return sign == '+' ? Span{a.low + b.low, a.high + b.high} : Span{a.low - b.high, a.high - b.low};
  }
  void accept(Visitor &v) const override { v.visit(*this); }
};
struct Printer : Visitor {
  int depth = 0;
  void visit(const Number &n) override { std::printf("%d@%d", n.value, depth); }
  void visit(const Binary &b) override {
    depth++, b.left->accept(*this), std::putchar(b.sign), b.right->accept(*this), depth--;
  }
};
struct Tally : Visitor {
  long sum = 0;
  short nodes = 0;
  void visit(const Number &n) override { sum += n.value, nodes++; }
  void visit(const Binary &b) override { nodes++, b.left->accept(*this), b.right->accept(*this); }
};
static Node *grow(int depth, int seed) {
  if (depth == 0) return new Number(seed);
  Node *left = grow(depth - 1, seed + depth);
  return new Binary(depth % 2 ? '+' : '-', left, grow(depth - 1, seed - 1));
}
int main(int argc, char **) {
  for (int seed = argc; seed < 6; seed += 2) {
    Node *tree = grow(3, seed);
    Printer printer;
    Tally tally;
    tree->accept(printer), tree->accept(tally);
    try {
      const Span span = tree->bounds();
      std::printf(" %ld..%ld", span.low, span.high);
    } catch (int negative) {
      std::printf(" threw %d", negative);
    }
    std::printf(" %ld %d\n", tally.sum, tally.nodes);
    delete tree;
  }
}
