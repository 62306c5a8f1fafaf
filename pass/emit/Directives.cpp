//===- Directives.cpp - Write pragmas, with the names of emitted source ---===//

#include "emit/Directives.h"

#include "emit/LocalNames.h"
#include "layout/TypeShapes.h"
#include "support/SourceNames.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/BinaryFormat/Dwarf.h"

#include <numeric>

using namespace llvm;

namespace rmstruct {

static void addOnce(std::vector<std::string> &Lines, std::string Line) {
  if (!is_contained(Lines, Line))
    Lines.push_back(std::move(Line));
}

/// Such a name stands for memory that has another, and may be that of yet another memory.
static bool isPointerIn(const DISubprogram &Written, StringRef Name) {
  return any_of(Written.getRetainedNodes(), [&](const DINode *Node) {
    const auto *Variable = dyn_cast<DILocalVariable>(Node);
    const DIType *Type = Variable ? stripQualifiers(Variable->getType()) : nullptr;
    return Type && Variable->getName() == Name.split('.').first && isa<DIDerivedType>(Type);
  });
}

/// None unless it is certain which they are.
static std::vector<std::string> piecesOf(Unit &File, Function &F, ArrayRef<std::string> Parameters,
                                         const DISubprogram *Written, StringRef Name) {
  const bool IsOwn = Written == F.getSubprogram();
  if (!Written || (isPointerIn(*Written, Name) && !(IsOwn && &F == &File.Top)))
    return {};
  auto IsPiece = [&](StringRef Field) {
    return Field.consume_front(Name) && (Field.empty() || Field.front() == '.');
  };
  std::vector<std::string> Found;
  StringSet<> Fields;
  for (const auto &[Storage, Array] : File.Arrays)
    if (const Function *Home = File.homeOf(*Storage);
        (!Home || Home == &F) && IsPiece(Array.Field)) {
      if (!Fields.insert(Array.Field).second)
        return {};
      Found.push_back(Array.Name);
    }
  for (const auto &[Param, Own] : zip(F.args(), Parameters))
    if (IsOwn && !Param.getType()->isPointerTy() && IsPiece(withoutSuffixes(Param.getName())))
      Found.push_back(Own);
  return Found;
}

static std::vector<std::string> copiesOf(const Unit &File, StringRef Name) {
  std::vector<std::string> Found;
  for (const auto &[F, Own] : File.Functions)
    if (StringRef(sourceNameOf(*F)).split('<').first == Name.split('<').first)
      Found.push_back(Own.Name);
  return Found;
}

std::vector<std::string> regionDirectives(Unit &File, Function &F, ArrayRef<std::string> Parameters,
                                          const DISubprogram *Written, const Pragmas &All) {
  std::vector<std::string> Lines;
  for (const Pragma &Own : All) {
    const StringRef Key = Own.option("ports")      ? "ports"
                          : Own.option("function") ? "instances"
                                                   : "variable";
    if (!Own.option(Key)) {
      addOnce(Lines, File.Spelling.pragma(Own.text()));
      continue;
    }
    std::vector<std::string> Names;
    for (const StringRef Name : split(*Own.option(Key), ',')) {
      const std::vector<std::string> Found =
          Key == "instances" ? copiesOf(File, Name) : piecesOf(File, F, Parameters, Written, Name);
      if (Found.empty())
        addOnce(Lines, oneLine("// Not kept for " + Name.str() + ": " + Own.text()));
      append_range(Names, Found);
    }
    if (Key == "ports" && !Names.empty())
      Names = {join(Names, ",")};
    for (const std::string &Name : Names) {
      Pragma Renamed = Own;
      Renamed.set(Key, Name);
      addOnce(Lines, File.Spelling.pragma(Renamed.text()));
    }
  }
  return Lines;
}

std::vector<std::string> variableDirectives(const Unit &File, Pragmas All, StringRef Name,
                                            const SourceArray *Array) {
  const uint64_t Depth = Array ? Array->Depth : 0;
  const uint64_t Count = !Array || Array->IsFifo
                             ? 0
                             : std::accumulate(Array->Dimensions.begin(), Array->Dimensions.end(),
                                               uint64_t(1), std::multiplies<>());
  if (Depth > 0 && !findPragma(All, "stream"))
    All.push_back({"stream"});
  std::vector<std::string> Lines;
  for (Pragma &Own : All) {
    // A depth counted elements of the source, and now counts those of the piece.
    if (Depth > 0 && Own.Name == "stream")
      Own.set("depth", utostr(Depth));
    else if (Count > 0 && Own.Name == "interface" && Own.option("depth") &&
             Own.option("mode") == "m_axi")
      Own.set("depth", utostr(Count));
    // The pass has carried these out.
    if (!is_contained({"aggregate", "disaggregate"}, Own.Name))
      addOnce(Lines, File.Spelling.pragma(Own.text(Name)));
  }
  return Lines;
}

} // namespace rmstruct
