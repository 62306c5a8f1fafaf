//===- DeclaredSizes.cpp - Ask clang for the sizes of array parameters ----===//
//
// Only the text dump shows what a parameter has decayed from:
//
//   Dumping shade:
//   FunctionDecl 0x1 <k.c:2:1, line:9:1> line:2:6 shade 'void (Pixel *)'
//   |-ParmVarDecl 0x2 <col:12, col:23> col:18 used in 'Pixel *'
//   `-CompoundStmt 0x3 <col:26, line:9:1>
//   FunctionProtoType 0x4 'void (Pixel *)' cdecl
//   |-BuiltinType 0x5 'void'
//   `-DecayedType 0x6 'Pixel *' sugar
//     |-ConstantArrayType 0x7 'Pixel[64]' 64
//
//===----------------------------------------------------------------------===//

#include "driver/DeclaredSizes.h"

#include "support/DeclaredExtents.h"

#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/Support/Regex.h"

#include <map>

using namespace llvm;

namespace rmstruct {
namespace {

struct Node {
  unsigned Depth;
  StringRef Kind;
  StringRef Text;

  /// The word before the type of a declaration.
  StringRef name() const { return Text.split(" '").first.rsplit(' ').second; }
};

struct Definition {
  unsigned Line;
  bool IsRedeclared;
  std::map<StringRef, uint64_t> Sizes;
};

std::vector<Node> readNodes(StringRef Dump) {
  std::vector<Node> Nodes;
  for (const StringRef Line : split(Dump, '\n')) {
    const StringRef Text = Line.ltrim("|`- ");
    Nodes.push_back(
        {static_cast<unsigned>(Line.size() - Text.size()) / 2, Text.split(' ').first, Text});
  }
  return Nodes;
}

/// \p Rest starts with the type of a parameter. Returns 0 unless that is an array of a known size.
uint64_t sizeOf(ArrayRef<Node> Rest) {
  if (Rest.front().Kind != "DecayedType")
    return 0;
  // Sugar, such as a typedef, comes before what it stands for.
  for (const Node &N : Rest.drop_front().take_while([](const Node &N) { return N.Depth > 1; })) {
    if (!N.Kind.ends_with("ArrayType") && !N.Kind.starts_with("Function") &&
        N.Kind != "PointerType")
      continue;
    uint64_t Size = 0;
    StringRef After = N.Text.rsplit('\'').second.ltrim();
    return N.Kind == "ConstantArrayType" && !After.consumeInteger(10, Size) ? Size : 0;
  }
  return 0;
}

/// A place is printed in full only where it differs from the one before, and the name's is last.
unsigned lineOf(StringRef Declaration) {
  static const Regex LastFull("^.*[^0-9:]:([0-9]+):[0-9]+");
  SmallVector<StringRef, 2> Groups;
  unsigned Line = 0;
  if (LastFull.match(Declaration.split(" '").first, &Groups))
    Groups[1].getAsInteger(10, Line);
  return Line;
}

/// \p Nodes are those of one declaration and its type.
std::optional<Definition> readDefinition(ArrayRef<Node> Nodes) {
  SmallVector<StringRef, 8> Names;
  SmallVector<uint64_t, 8> Sizes;
  bool HasBody = false;
  bool InType = false;
  for (auto [Index, N] : enumerate(Nodes)) {
    if (N.Depth == 0)
      InType = N.Kind == "FunctionProtoType";
    else if (N.Depth == 1 && InType)
      Sizes.push_back(sizeOf(Nodes.drop_front(Index)));
    else if (N.Depth == 1 && N.Kind == "ParmVarDecl")
      Names.push_back(N.name());
    else if (N.Depth == 1)
      HasBody |= N.Kind == "CompoundStmt" || N.Kind == "CXXTryStmt";
  }
  if (!HasBody)
    return std::nullopt;
  Definition Made = {lineOf(Nodes.front().Text), Nodes.front().Text.contains(" prev 0x"), {}};
  // The result comes first.
  if (Sizes.size() > Names.size())
    for (auto [Name, Size] : zip(Names, drop_begin(Sizes)))
      if (!Name.contains(':'))
        Made.Sizes[Name] = Size;
  return Made;
}

/// In C a function has the type of its first declaration. The sizes of the definition show only
/// where clang prints it, evaluated.
void preferOwnSizes(Definition &Made, StringRef Function, StringRef Printed) {
  for (const StringRef Line : split(Printed, '\n')) {
    if (!Line.ends_with("{") || Line.starts_with(" ") ||
        !Regex("[ *]" + Regex::escape(Function) + "\\(").match(Line))
      continue;
    for (auto &[Name, Size] : Made.Sizes)
      if (SmallVector<StringRef, 2> Groups;
          Regex("[ *]" + Regex::escape(Name) + "\\[[a-z_ ]*([0-9]*)\\]").match(Line, &Groups) &&
          Groups[1].getAsInteger(10, Size))
        Size = 0;
  }
}

std::string qualifiedNameOf(const DISubprogram &Source) {
  std::string Name = Source.getName().str();
  for (const DIScope *Scope = Source.getScope();
       isa_and_nonnull<DINamespace, DICompositeType>(Scope) && !Scope->getName().empty();
       Scope = Scope->getScope())
    Name.insert(0, Scope->getName().str() + "::");
  return Name;
}

} // namespace

void noteDeclaredSizes(Function &F, FrontEnd RunClang) {
  const DISubprogram &Source = *F.getSubprogram();
  const std::string Filter = "-ast-dump-filter=" + qualifiedNameOf(Source);
  const std::string Dump = RunClang({"-ast-dump", "-ast-dump-decl-types", Filter});
  const std::vector<Node> Nodes = readNodes(Dump);
  std::vector<Definition> Found;
  for (auto [Index, N] : enumerate(Nodes))
    if (N.Depth == 0 && (N.Kind == "FunctionDecl" || N.Kind == "CXXMethodDecl") &&
        N.name() == Source.getName())
      if (auto Read = readDefinition(ArrayRef(Nodes).drop_front(Index).take_until(
              [](const Node &Later) { return Later.Kind == "Dumping"; })))
        Found.push_back(std::move(*Read));
  if (Found.size() > 1)
    erase_if(Found, [&](const Definition &D) { return D.Line != Source.getLine(); });
  if (Found.size() != 1)
    return;
  if (Found.front().IsRedeclared && Source.getLinkageName().empty())
    preferOwnSizes(Found.front(), Source.getName(), RunClang({"-ast-print", Filter}));
  std::vector<std::string> Entries;
  for (auto [Name, Size] : Found.front().Sizes)
    if (Size > 0)
      Entries.push_back((Name + "=" + Twine(Size)).str());
  if (!Entries.empty())
    F.addFnAttr(DeclaredExtentsAttribute, join(Entries, ","));
}

} // namespace rmstruct
