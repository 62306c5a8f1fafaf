//===- Solver.cpp - Ask Z3 whether conditions can hold --------------------===//

#include "oracle/prove/Solver.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/ErrorHandling.h"

#include <z3.h>

using namespace llvm;

namespace rmstruct::prove {
namespace {

/// One query. Z3 frees what nothing refers to, so this holds all that it makes.
class Query {
public:
  explicit Query(Z3_context Context) : C(Context) {}
  Query(const Query &) = delete;
  ~Query() {
    for (Z3_ast Each : reverse(Held))
      Z3_dec_ref(C, Each);
  }

  void add(Term Part, bool IsUnknown);
  Z3_ast holds(Term Condition) { return hold(Z3_mk_eq(C, of(Condition), number(APInt(1, 1)))); }
  Z3_ast of(Term Part) const { return Made.lookup(Part.node()); }
  Z3_ast hold(Z3_ast Value) {
    Z3_inc_ref(C, Value);
    return Held.emplace_back(Value);
  }

  std::vector<Z3_ast> Facts;
  bool HasFunctions = false;

private:
  Z3_sort sort(unsigned Width) {
    Z3_sort Sort = Z3_mk_bv_sort(C, Width);
    hold(Z3_sort_to_ast(C, Sort));
    return Sort;
  }
  Z3_ast number(const APInt &Value) {
    return hold(Z3_mk_numeral(C, toString(Value, 10, false).c_str(), sort(Value.getBitWidth())));
  }
  Z3_ast bit(Z3_ast Condition) {
    hold(Condition);
    return Z3_mk_ite(C, Condition, number(APInt(1, 1)), number(APInt(1, 0)));
  }
  Z3_ast call(Term Part);
  Z3_ast translate(Term Part);

  Z3_context C;
  std::vector<Z3_ast> Held;
  DenseMap<const Node *, Z3_ast> Made;
};

} // namespace

Z3_ast Query::call(Term Part) {
  HasFunctions = true;
  SmallVector<Z3_sort> Domain;
  SmallVector<Z3_ast> Args;
  for (const Term Arg : Part->Args) {
    Domain.push_back(sort(Arg.width()));
    Args.push_back(of(Arg));
  }
  const std::string Name = (Part.is(Op::Float) ? "float" : "function") + utostr(Part->Detail);
  Z3_func_decl Function = Z3_mk_func_decl(C, Z3_mk_string_symbol(C, Name.c_str()), Domain.size(),
                                          Domain.data(), sort(Part.width()));
  hold(Z3_func_decl_to_ast(C, Function));
  return Z3_mk_app(C, Function, Args.size(), Args.data());
}

Z3_ast Query::translate(Term Part) {
  using Maker = Z3_ast (*)(Z3_context, Z3_ast, Z3_ast);
  static const std::map<Op, Maker> Binary = {
      {Op::Add, Z3_mk_bvadd},   {Op::Sub, Z3_mk_bvsub},   {Op::Mul, Z3_mk_bvmul},
      {Op::And, Z3_mk_bvand},   {Op::Or, Z3_mk_bvor},     {Op::Xor, Z3_mk_bvxor},
      {Op::UDiv, Z3_mk_bvudiv}, {Op::URem, Z3_mk_bvurem}, {Op::SDiv, Z3_mk_bvsdiv},
      {Op::SRem, Z3_mk_bvsrem}, {Op::Shl, Z3_mk_bvshl},   {Op::LShr, Z3_mk_bvlshr},
      {Op::AShr, Z3_mk_bvashr}, {Op::Eq, Z3_mk_eq},       {Op::Ult, Z3_mk_bvult},
      {Op::Slt, Z3_mk_bvslt}};
  switch (Part->Kind) {
  case Op::Constant:
    return number(*Part.value());
  case Op::Apply:
  case Op::Float:
    return call(Part);
  case Op::Extract:
    return Z3_mk_extract(C, Part->Detail + Part.width() - 1, Part->Detail, of(Part[0]));
  case Op::Concat: {
    Z3_ast Whole = of(Part[0]);
    for (const Term Higher : drop_begin(Part->Args))
      Whole = hold(Z3_mk_concat(C, of(Higher), Whole));
    return Whole;
  }
  case Op::SExt:
    return Z3_mk_sign_ext(C, Part.width() - Part[0].width(), of(Part[0]));
  case Op::Not:
    return Z3_mk_bvnot(C, of(Part[0]));
  case Op::Ite:
    return Z3_mk_ite(C, holds(Part[0]), of(Part[1]), of(Part[2]));
  default:
    Z3_ast Result = Binary.at(Part->Kind)(C, of(Part[0]), of(Part[1]));
    return Part->Kind >= Op::Eq ? bit(Result) : Result;
  }
}

void Query::add(Term Part, bool IsUnknown) {
  if (Part.value() || (!IsUnknown && !Part.is(Op::Variable))) {
    Z3_ast Value = hold(translate(Part));
    Made[Part.node()] = Value;
    return;
  }
  Z3_ast Value = hold(Z3_mk_const(C, Z3_mk_int_symbol(C, Made.size()), sort(Part.width())));
  Made[Part.node()] = Value;
  if (const ConstantRange &Range = Part->Range; !Range.isFullSet()) {
    Z3_ast Distance = hold(Z3_mk_bvsub(C, Value, number(Range.getLower())));
    Facts.push_back(hold(Z3_mk_bvult(C, Distance, number(Range.getUpper() - Range.getLower()))));
  }
}

Solver::Solver() {
  Z3_config Settings = Z3_mk_config();
  Context = Z3_mk_context_rc(Settings);
  Z3_del_config(Settings);
  Z3_set_error_handler(Context, [](Z3_context Failed, Z3_error_code Code) {
    report_fatal_error(Twine("Z3: ") + Z3_get_error_msg(Failed, Code));
  });
}

Solver::~Solver() { Z3_del_context(Context); }

/// The last of \p Parts is the condition.
Answer Solver::check(ArrayRef<Term> Parts, const DenseSet<const Node *> &Unknowns, unsigned Effort,
                     Sample *Witness) {
  Query Asked(Context);
  for (const Term Part : Parts)
    Asked.add(Part, Unknowns.contains(Part.node()));
  Z3_solver Engine = Z3_mk_solver_for_logic(
      Context, Z3_mk_string_symbol(Context, Asked.HasFunctions ? "QF_UFBV" : "QF_BV"));
  Z3_solver_inc_ref(Context, Engine);
  Z3_params Limit = Z3_mk_params(Context);
  Z3_params_inc_ref(Context, Limit);
  Z3_params_set_uint(Context, Limit, Z3_mk_string_symbol(Context, "rlimit"), Effort);
  Z3_solver_set_params(Context, Engine, Limit);
  Z3_params_dec_ref(Context, Limit);
  Asked.Facts.push_back(Asked.holds(Parts.back()));
  for (Z3_ast Fact : Asked.Facts)
    Z3_solver_assert(Context, Engine, Fact);

  const Z3_lbool Found = Z3_solver_check(Context, Engine);
  if (Found == Z3_L_TRUE && Witness) {
    Z3_model Model = Z3_solver_get_model(Context, Engine);
    Z3_model_inc_ref(Context, Model);
    for (const Term Part : Parts)
      if (Z3_ast Value = nullptr; (Part.is(Op::Variable) || Part.is(Op::Apply)) &&
                                  Z3_model_eval(Context, Model, Asked.of(Part), true, &Value))
        Witness->set(Part,
                     APInt(Part.width(), Z3_get_numeral_string(Context, Asked.hold(Value)), 10));
    Z3_model_dec_ref(Context, Model);
  }
  Z3_solver_dec_ref(Context, Engine);
  return Found == Z3_L_TRUE    ? Answer::Sometimes
         : Found == Z3_L_FALSE ? Answer::Never
                               : Answer::Unknown;
}

Answer Solver::solve(Term Condition, unsigned Effort, Sample &Witness) {
  if (Condition.value())
    return Condition.isZero() ? Answer::Never : Answer::Sometimes;
  return check(partsOf(Condition), {}, Effort, &Witness);
}

bool Solver::refutes(Term Condition, const DenseSet<const Node *> &Unknowns, unsigned Effort) {
  if (Condition.value())
    return Condition.isZero();
  auto IsKnown = [&](Term Part) { return !Unknowns.contains(Part.node()); };
  const std::vector<Term> Parts = partsOf(Condition, IsKnown);
  FoldingSetNodeID Shape;
  Shape.AddInteger(Effort);
  DenseMap<const Node *, unsigned> Places;
  for (const Term Part : Parts) {
    Places.try_emplace(Part.node(), Places.size());
    const bool IsLeaf = !IsKnown(Part) || Part.value() || Part.is(Op::Variable);
    Shape.AddInteger(IsLeaf ? 0U : static_cast<unsigned>(Part->Kind));
    if (IsLeaf) {
      Part->Range.getLower().Profile(Shape);
      Part->Range.getUpper().Profile(Shape);
      continue;
    }
    for (const unsigned Number : {Part.width(), Part->Detail, unsigned(Part->Args.size())})
      Shape.AddInteger(Number);
    for (const Term Arg : Part->Args)
      Shape.AddInteger(Places.lookup(Arg.node()));
  }
  const auto [Entry, IsNew] = Refuted.try_emplace(Shape);
  if (IsNew)
    Entry->second = check(Parts, Unknowns, Effort, nullptr) == Answer::Never;
  return Entry->second;
}

} // namespace rmstruct::prove
