//===- Objects.cpp - Where objects live, and how values travel ------------===//

#include "fuzz/structs/families/Code.h"

#include <algorithm>

namespace rmstruct::families {

/// Small constants, since C++ refuses to narrow one. A long array is set in part.
static std::string initialiser(Draft &D, const Type &Ty, unsigned Bits) {
  if (Ty.isNumber())
    return std::to_string(D.below(Bits && Bits < 8 ? 1U << (Bits - 1) : 100));
  std::string Items;
  for (unsigned I = 0; I < std::min(Ty.Length, Ty.Leaves > 1 ? 3U : 6U); ++I)
    append(Items, ", ", initialiser(D, *Ty.Element, Ty.Element->Bits));
  for (const Member &Field : Ty.Fields)
    if (Ty.Kind != Type::Union || Items.empty())
      append(Items, ", ", initialiser(D, *Field.Ty, std::max(Field.Bits, Field.Ty->Bits)));
  return "{" + Items + "}";
}

static Place newVariable(Draft &D, const Type &Ty, const std::string &Prefix, bool IsGlobal) {
  const Place Var = {D.name(IsGlobal ? "g" : "v"), &Ty};
  const bool IsInitialised = Ty.TakesBraces && D.percent(50);
  const std::string Text =
      fill("$0$1$2$3;", {Prefix, declaration(Ty, Var.Text), anyAnnotation(D),
                         IsInitialised ? " = " + initialiser(D, Ty, Ty.Bits) : ""});
  if (IsGlobal)
    D.global(Text);
  else
    D.line(Text);
  if (!IsInitialised)
    setAll(D, Var);
  return Var;
}

Place newLocal(Draft &D, const Type &Ty) { return newVariable(D, Ty, "", /*IsGlobal=*/false); }

Place newGlobal(Draft &D, const Type &Ty, const std::string &Prefix) {
  return newVariable(D, Ty, Prefix, /*IsGlobal=*/true);
}

static Place newBlock(Draft &D, const Type &Ty) {
  const bool IsArray = Ty.Name.empty();
  const Type &Element = IsArray ? *Ty.Element : Ty;
  const std::string Name = D.name("h");
  if (D.isCxx()) {
    D.line("auto *$0 = new $1;", {Name, declaration(Ty, "")});
    D.Releases.push_back(fill(IsArray ? "delete[] $0;" : "delete $0;", {Name}));
  } else {
    const char *Call = Ty.Alignment > 8
                           ? "aligned_alloc($2, $1 * sizeof *$0)"
                           : D.pick({"malloc($1 * sizeof *$0)", "calloc($1, sizeof *$0)"});
    D.line("$0 = $1;", {pointee(Name, Element).pointer(Name),
                        fill(Call, {Name, IsArray ? Ty.Length : 1, Ty.Alignment})});
    D.line("if (!$0) abort();", {Name});
    D.Releases.push_back(fill("free($0);", {Name}));
  }
  const Place Block = IsArray ? Place{Name, &Ty} : pointee(Name, Ty);
  setAll(D, Block);
  return Block;
}

static Place anyHome(Draft &D, const Type &Ty) {
  const unsigned Where = D.below(10);
  const Place Home = Where < 5   ? newLocal(D, Ty)
                     : Where < 9 ? newGlobal(D, Ty, Where < 8 ? "static " : "")
                                 : newBlock(D, Ty);
  D.Printed.push_back(Home);
  return Home;
}

Place anyObject(Draft &D, const Type &Ty) {
  if (D.percent(65))
    return anyHome(D, Ty);
  if (D.percent(60)) {
    const Place Array = anyHome(D, arrayOf(D, Ty, D.between(2, 3)));
    return Array.element(anyIndex(D, Array.Ty->Length));
  }
  Members Fields = {{&anyNumber(D)}};
  const Member Inner = insertAnywhere(D, Fields, {&Ty});
  return anyHome(D, record(D, Fields)).member(Inner);
}

void defineEntry(Draft &D, const std::string &Head, const Writer &Body) {
  D.define(Head, [&] {
    Body();
    if (D.percent(3 * D.Types.Blocks)) {
      // The statement may erase what the rest has computed.
      for (const Place &Object : D.Printed)
        noteAll(D, Object);
      useBlock(D, Scope(D.Printed));
    }
    D.line("show(\"notes\");");
    for (const Place &Object : std::exchange(D.Printed, {})) {
      noteAll(D, Object);
      D.line("show(\"$0\");", {Object});
    }
    if (D.Releases.empty())
      return;
    for (const std::string &Release : std::exchange(D.Releases, {}))
      D.line(Release);
    D.line("show(\"released\");");
  });
}

void defineMain(Draft &D, const Writer &Body) {
  D.global("static volatile u32 input = $0;", {D.below(1000)});
  defineEntry(D, "int main(void)", [&] {
    D.line("u32 k = input;");
    Body();
  });
}

std::string hidden(Draft &D, const std::string &Value) {
  const std::string Name = D.name("n");
  switch (D.below(6)) {
  case 0:
    return "(size_t)(" + Value + ")";
  case 1:
    D.line("volatile size_t $0 = $1;", {Name, Value});
    return Name;
  case 2:
    D.global("struct { u8 kind; size_t value; } $0;", {Name});
    D.line("$0.value = $1;", {Name, Value});
    return Name + ".value";
  case 3:
    D.line("size_t $0[2] = {$1, $1};", {Name, Value});
    return Name + "[k & 1]";
  case 4: // `k` stays far below this bit.
    return fill("((size_t)($0) + (k >> 20))", {Value});
  default:
    D.global("static NOINLINE size_t $0(size_t n, u32 k) { return n ^ k >> 20; }", {Name});
    return fill("$0($1, k)", {Name, Value});
  }
}

std::string relayed(Draft &D, const std::string &Pointer) {
  const std::string Name = D.name("via");
  switch (D.below(8)) {
  case 0:
    D.global("static NOINLINE void *$0(void *p) { return p; }", {Name});
    return fill("$0($1)", {Name, Pointer});
  case 1:
    D.global("void *$0;", {Name});
    D.line("$0 = $1;", {Name, Pointer});
    return Name;
  case 2:
    D.line("struct { u32 tag; void *to; } $0 = {k, $1};", {Name, Pointer});
    return Name + ".to";
  default:
    return "(void *)(" + Pointer + ")";
  }
}

void withValues(Draft &D, const std::vector<std::pair<std::string, std::string>> &Values,
                const Writer &Body) {
  if (D.percent(35))
    return D.block("", [&] {
      for (const auto &[Declaration, Value] : Values)
        D.line("$0 = $1;", {Declaration, Value});
      Body();
    });
  std::string Parameters, Arguments;
  for (const auto &[Declaration, Value] : Values) {
    Parameters += Declaration + ", ";
    Arguments += Value + ", ";
  }
  const std::string Name = D.name("use");
  D.helper(fill("void $0($1u32 k)", {Name, Parameters}), Body);
  D.line("$0($1k);", {Name, Arguments});
}

} // namespace rmstruct::families
