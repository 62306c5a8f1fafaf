//===- Term.h - Bit-vector formulas in a normal form ----------------------===//
//
// Equal formulas are one node. The normal form undoes what flattening does: bits that are joined
// and cut again are the bits themselves, and an operator is as narrow as its range allows. So most
// outputs of the two sides are the same term, and need no solver.
//
// A condition is a term of one bit. Every operator is total, as in SMT-LIB.
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_ORACLE_PROVE_TERM_H
#define RMSTRUCT_ORACLE_PROVE_TERM_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/FoldingSet.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/IR/ConstantRange.h"

#include <memory>

namespace rmstruct::prove {

enum class Op : uint8_t {
  Constant,
  Variable,
  /// Of an unknown function.
  Apply,
  /// Unknown to the solver, but a `Sample` computes it.
  Float,
  Extract,
  /// The lowest part comes first.
  Concat,
  SExt,
  Add,
  Sub,
  Mul,
  And,
  Or,
  Xor,
  Not,
  UDiv,
  URem,
  SDiv,
  SRem,
  Shl,
  LShr,
  AShr,
  Eq,
  Ult,
  Slt,
  Ite,
};

enum class FloatOp : uint8_t {
  Add,
  Sub,
  Mul,
  Div,
  Rem,
  /// Gives `APFloat::cmpResult`.
  Compare,
  Resize,
  FromSigned,
  FromUnsigned,
  /// These two give one more bit, the highest, for a value that does not fit.
  ToSigned,
  ToUnsigned,
};

enum class Role : uint8_t {
  Input,
  /// An input that is zero in most samples.
  Unusual,
  /// No caller can choose it, so a difference that depends on it may not be real.
  Unchosen,
};

struct Node;

class Term {
public:
  Term(const Node *Root = nullptr) : Root(Root) {}
  const Node *operator->() const { return Root; }
  const Node *node() const { return Root; }
  explicit operator bool() const { return Root; }
  bool operator==(const Term &) const = default;

  inline unsigned width() const;
  inline bool is(Op Kind) const;
  inline Term operator[](unsigned Index) const;
  /// Null unless it is a constant.
  inline const llvm::APInt *value() const;
  inline bool isZero() const;
  inline bool isOnes() const;

private:
  const Node *Root;
};

struct Node : llvm::FoldingSetNode {
  Node(Op Kind, unsigned Detail, llvm::ArrayRef<Term> Args, llvm::ConstantRange Range)
      : Kind(Kind), Width(Range.getBitWidth()), Detail(Detail), Args(Args),
        Range(std::move(Range)) {}
  void Profile(llvm::FoldingSetNodeID &Key) const; // NOLINT(readability-identifier-naming)

  Op Kind;
  Role Use = Role::Input;
  bool IsZero = false;
  bool IsOnes = false;
  /// A constant, or an `Ite` of such.
  bool IsChoice = false;
  /// Higher than that of each argument.
  unsigned Id = 0;
  unsigned Width;
  /// The lowest bit of an `Extract`, the function of an `Apply` or a `Float`, or the number of bits
  /// that the usual values of a `Variable` have.
  unsigned Detail;
  llvm::SmallVector<Term, 3> Args;
  /// Holds for all values of the variables.
  llvm::ConstantRange Range;
};

unsigned Term::width() const { return Root->Width; }
bool Term::is(Op Kind) const { return Root->Kind == Kind; }
Term Term::operator[](unsigned Index) const { return Root->Args[Index]; }
const llvm::APInt *Term::value() const {
  return Root->Kind == Op::Constant ? &Root->Range.getLower() : nullptr;
}
bool Term::isZero() const { return Root->IsZero; }
bool Term::isOnes() const { return Root->IsOnes; }

/// Owns the terms that are made while it lives. There is one at a time.
class TermPool {
public:
  TermPool();
  ~TermPool();

  /// What \p Make gives, which is called once for each key.
  static Term remember(Op Kind, Term Subject, uint64_t Detail, llvm::function_ref<Term()> Make);
  /// The node as it is, or a constant if its range has one value.
  static Term node(Op Kind, unsigned Width, llvm::ArrayRef<Term> Args, unsigned Detail = 0);

  struct Tables;

private:
  std::unique_ptr<Tables> Own;
};

Term constant(const llvm::APInt &Value);
Term constant(unsigned Width, uint64_t Value);
Term zero(unsigned Width);
Term ones(unsigned Width);
inline Term truth(bool Value) { return Value ? ones(1) : zero(1); }
/// A new one for each call.
Term variable(unsigned Width, Role Use = Role::Input, unsigned UsualBits = 0);
Term apply(llvm::StringRef Function, unsigned Width, llvm::ArrayRef<Term> Args);
Term floating(FloatOp Kind, unsigned Width, llvm::ArrayRef<Term> Args);

Term extract(Term Whole, unsigned Low, unsigned Width);
Term concat(llvm::ArrayRef<Term> LowestFirst);
/// Extends or truncates.
Term resize(Term Value, unsigned Width, bool IsSigned = false);
inline Term signOf(Term Value) { return extract(Value, Value.width() - 1, 1); }

/// Any operator from `Add` to `Slt` that has two arguments.
Term binary(Op Kind, Term Left, Term Right);
Term operator~(Term Value);
inline Term operator&(Term Left, Term Right) { return binary(Op::And, Left, Right); }
inline Term operator|(Term Left, Term Right) { return binary(Op::Or, Left, Right); }
inline Term operator^(Term Left, Term Right) { return binary(Op::Xor, Left, Right); }
inline Term operator+(Term Left, Term Right) { return binary(Op::Add, Left, Right); }
inline Term operator-(Term Left, Term Right) { return binary(Op::Sub, Left, Right); }
inline Term &operator|=(Term &Left, Term Right) { return Left = Left | Right; }
inline Term equal(Term Left, Term Right) { return binary(Op::Eq, Left, Right); }
inline Term below(Term Left, Term Right) { return binary(Op::Ult, Left, Right); }
inline Term less(Term Left, Term Right) { return binary(Op::Slt, Left, Right); }
Term anyBit(Term Value);
Term ite(Term Condition, Term Then, Term Else);
/// An `ite` that keeps its arguments as they are, so that a choice of constants stays one.
Term choose(Term Condition, Term Then, Term Else);

/// The operator of \p Old on other arguments.
Term rebuild(Term Old, llvm::ArrayRef<Term> Args);
/// The meaning of each operator but the first three.
llvm::APInt compute(Op Kind, unsigned Width, unsigned Detail, llvm::ArrayRef<llvm::APInt> Args);
const llvm::fltSemantics &floatFormat(unsigned Width);

/// All that \p Roots are made of, each after its arguments. Does not look into a node that
/// \p Enters rejects.
std::vector<Term> partsOf(llvm::ArrayRef<Term> Roots,
                          llvm::function_ref<bool(Term)> Enters = nullptr);

} // namespace rmstruct::prove

#endif // RMSTRUCT_ORACLE_PROVE_TERM_H
