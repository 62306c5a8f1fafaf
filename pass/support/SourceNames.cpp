//===- SourceNames.cpp - What the source called things --------------------===//

#include "support/SourceNames.h"

#include "support/AddressSpaces.h"
#include "support/LLVMCompat.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/BinaryFormat/Dwarf.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Regex.h"

using namespace llvm;

namespace rmstruct {
namespace {

/// The parameter of \p F itself, and not of a function inlined into it, whose first value or place
/// \p V is. After `a = b`, the value of `b` describes `a` too.
const DILocalVariable *parameterIn(Value &V, const Function &F) {
  if (!V.isUsedByMetadata())
    return nullptr;
  SmallDenseSet<DebugVariable, 8> Described;
  for (const Instruction &I : instructions(F))
    for (const DbgVariableRecord &Record : filterDbgVars(I.getDbgRecordRange())) {
      const DILocalVariable *Variable = Record.getVariable();
      if (!Variable->isParameter() || Variable->getScope() != F.getSubprogram() ||
          Described.contains(DebugVariable(&Record)))
        continue;
      if (is_contained(Record.location_ops(), &V) ||
          (Record.isDbgAssign() && Record.getAddress() == &V))
        return Variable;
      if (!Record.isKillLocation())
        Described.insert(DebugVariable(&Record));
    }
  return nullptr;
}

const DILocalVariable *parameterNumbered(unsigned Number, const Function &F) {
  for (const Instruction &I : F.getEntryBlock())
    for (const DbgVariableRecord &Record : filterDbgVars(I.getDbgRecordRange()))
      if (const DILocalVariable *Variable = Record.getVariable();
          Variable->getArg() == Number && Variable->getScope() == F.getSubprogram())
        return Variable;
  return nullptr;
}

std::string withoutBlanks(std::string Text) {
  erase(Text, ' ');
  return Text;
}

/// Keeps \p Levels of them, and writes \p Mark for each list that is dropped.
std::string withoutTemplateArguments(StringRef Name, int Levels = 0, StringRef Mark = "") {
  std::string Bare;
  int Depth = 0;
  for (const char Next : Name) {
    if (Next == '<' && Depth++ == Levels)
      Bare += Mark;
    if (Depth <= Levels)
      Bare += Next;
    Depth -= Next == '>' && Depth > 0;
  }
  return Bare;
}

/// How much of the whole name of \p F is left out in \p Name, which has no blanks; none if it is
/// another name.
std::optional<unsigned> omissionsIn(StringRef Name, const Function &F) {
  ItaniumPartialDemangler Demangler;
  const std::string Symbol = F.getName().split('.').first.str();
  const bool IsMangled = !Demangler.partialDemangle(Symbol.c_str()) && Demangler.isFunction();
  auto Take = [](char *Text) {
    const std::unique_ptr<char, decltype(&std::free)> Owner(Text, &std::free);
    return withoutBlanks(Text ? Text : "");
  };
  const std::string Own = withoutBlanks(sourceNameOf(F));
  const std::string Whole = IsMangled ? Take(Demangler.getFunctionName(nullptr, nullptr)) : Own;
  if (IsMangled && Name == withoutBlanks(demangle(Symbol)))
    return 0;
  if (IsMangled)
    Name.consume_back(Take(Demangler.getFunctionParameters(nullptr, nullptr)));
  const std::string Spellings[] = {Whole, withoutTemplateArguments(Whole)};
  if (Name.consume_front("::"))
    return is_contained(Spellings, Name) ? std::optional(0U) : std::nullopt;
  for (const auto [Index, Spelling] : enumerate(Spellings)) {
    if (Spelling == Name)
      return 2 * Index;
    if (Own == Name || StringRef(Spelling).ends_with("::" + Name.str()))
      return 2 * Index + 1;
  }
  return std::nullopt;
}

} // namespace

std::vector<Function *> findFunctions(Module &M, StringRef Name) {
  if (Function *Exact = M.getFunction(Name); Exact && !Exact->isDeclaration())
    return {Exact};
  if (Name.empty())
    return {};
  const std::string Wanted = withoutBlanks(Name.str());
  std::map<unsigned, std::vector<Function *>> ByOmissions;
  for (Function &F : M)
    if (!F.isDeclaration() && !F.getName().contains(".flat"))
      if (const std::optional<unsigned> Omissions = omissionsIn(Wanted, F))
        ByOmissions[*Omissions].push_back(&F);
  return ByOmissions.empty() ? std::vector<Function *>() : ByOmissions.begin()->second;
}

std::string readableNameOf(StringRef Symbol) {
  return demangle(Symbol.starts_with("_Z") ? Symbol.split('.').first : Symbol);
}

std::string briefNameOf(StringRef Symbol) {
  const std::string Bare = Symbol.split('.').first.str();
  ItaniumPartialDemangler Demangler;
  if (Demangler.partialDemangle(Bare.c_str()) || !Demangler.isFunction())
    return Bare;
  const std::unique_ptr<char, decltype(&std::free)> Owner(
      Demangler.getFunctionName(nullptr, nullptr), &std::free);
  const StringRef Name = Owner ? Owner.get() : "";
  const size_t Operator = Name.find("operator<");
  return withoutTemplateArguments(Name.take_front(Operator), 1, "<...>") +
         Name.substr(Operator).str();
}

bool isTemporary(StringRef Name) {
  static const Regex MadeUp(
      "^\\.?(ref\\.tmp|agg\\.tmp|agg\\.captured|retval|tmp\\.coerce|byval-temp|"
      "indirect-arg-temp|compoundliteral|coerce)[0-9]*(\\.|$)");
  return MadeUp.match(Name);
}

bool isLibraryFile(StringRef Path) {
  const StringRef Name = sys::path::filename(Path);
  const bool IsVendors = any_of(std::array{"ap_", "ac_", "hls_", "x_hls_"},
                                [&](StringRef Prefix) { return Name.starts_with(Prefix); });
  return (IsVendors && Name.ends_with(".h")) || Path.starts_with("/usr/include/") ||
         Path.contains("/include/c++/") || Path.contains("/lib/clang/");
}

std::string sourceNameOf(const Function &F) {
  if (const DISubprogram *Source = F.getSubprogram())
    return Source->getName().str();
  const std::string Symbol = F.getName().split('.').first.str();
  ItaniumPartialDemangler Demangler;
  if (Demangler.partialDemangle(Symbol.c_str()) || !Demangler.isFunction())
    return Symbol;
  const std::unique_ptr<char, decltype(&std::free)> Name(
      Demangler.getFunctionBaseName(nullptr, nullptr), &std::free);
  return Name ? Name.get() : Symbol;
}

SourceParameter sourceParameterOf(Argument &Param) {
  if (Param.hasStructRetAttr())
    return {"result"};
  const Function &F = *Param.getParent();
  const DILocalVariable *Variable = parameterIn(Param, F);
  // Unoptimised code describes the slot or the copy that the parameter goes to.
  for (User *U : Param.users())
    if (!Variable && isa<StoreInst, MemTransferInst>(U))
      if (auto *Slot = dyn_cast<AllocaInst>(
              U->getOperand(isa<StoreInst>(U) ? 1 : 0)->stripInBoundsOffsets()))
        Variable = parameterIn(*Slot, F);
  // No ABI regroups the parameters of a GPU kernel.
  if (!Variable && isEntryPoint(F) && !F.isDeclaration())
    Variable = parameterNumbered(Param.getArgNo() + 1, F);
  if (Variable && !Variable->getName().empty())
    return {Variable->getName().str(), Variable->getType()};
  const StringRef Name = Param.getName().split('.').first;
  return {Name.empty() ? "arg" + std::to_string(Param.getArgNo()) : Name.str()};
}

const DIType *resultTypeOf(const Function &F) {
  const DISubroutineType *Type = F.getSubprogram() ? F.getSubprogram()->getType() : nullptr;
  return Type && Type->getTypeArray().size() > 0 ? Type->getTypeArray()[0] : nullptr;
}

bool isWholeVariable(const DIExpression &Expression) {
  const ArrayRef<uint64_t> Codes = Expression.getElements();
  return Codes.empty() || (Codes.size() == 4 && Codes[0] == dwarf::DW_OP_constu &&
                           Codes[2] == dwarf::DW_OP_swap && Codes[3] == dwarf::DW_OP_xderef);
}

bool isMain(const GlobalValue &Symbol) {
  return is_contained({"main", "__main_argc_argv", "__main_void", "__original_main"},
                      Symbol.getName());
}

const DIVariable *sourceVariableOf(Value &Storage) {
  if (auto *Global = dyn_cast<GlobalVariable>(&Storage)) {
    SmallVector<DIGlobalVariableExpression *, 1> Descriptions;
    Global->getDebugInfo(Descriptions);
    for (DIGlobalVariableExpression *Description : Descriptions)
      if (isWholeVariable(*Description->getExpression()))
        return Description->getVariable();
    return nullptr;
  }
  for (DbgVariableRecord *Record : debugUsersOf(Storage))
    if (!Record->isDbgValue() && Record->getAddress() == &Storage &&
        isWholeVariable(*Record->getExpression()))
      return Record->getVariable();
  return nullptr;
}

Error noMatch(const Twine &Option, const Twine &What, std::vector<std::string> Candidates) {
  constexpr size_t MaxListed = 40;
  sort(Candidates);
  Candidates.erase(unique(Candidates), Candidates.end());
  if (Candidates.size() > MaxListed) {
    Candidates.resize(MaxListed);
    Candidates.emplace_back("...");
  }
  return createStringError(
      Option + " names no " + What + "; " +
      (Candidates.empty() ? "there is none" : "the candidates are " + join(Candidates, ", ")));
}

} // namespace rmstruct
