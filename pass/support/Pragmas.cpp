//===- Pragmas.cpp - How IR holds `#pragma HLS` and the labels of loops ---===//

#include "support/Pragmas.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/Function.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace rmstruct {
namespace {

constexpr StringLiteral PragmaListKind = "hls.pragmas";
constexpr StringLiteral IgnoredPragmaList = "hls.ignored";
constexpr StringLiteral PragmaTag = "hls.pragma";
constexpr StringLiteral LoopLabelTag = "hls.label";
/// The tag, the name, the subject, the file and the line.
constexpr unsigned FirstPragmaOption = 5;

StringRef stringAt(const MDNode &Node, unsigned Index) {
  const auto *Text = dyn_cast_or_null<MDString>(Node.getOperand(Index));
  return Text ? Text->getString() : "";
}

Pragmas pragmasAmong(const MDNode *List) {
  Pragmas All;
  if (List)
    for (const Metadata *Entry : List->operands())
      if (std::optional<Pragma> Read = Pragma::fromMetadata(Entry))
        All.push_back(std::move(*Read));
  return All;
}

bool isPathWithin(StringRef Inner, StringRef Outer) {
  return Inner.consume_front(Outer) && (Inner.empty() || Inner.front() == '.');
}

} // namespace

std::optional<StringRef> Pragma::option(StringRef Key) const {
  for (const auto &[Known, Value] : Options)
    if (Known == Key)
      return Value;
  return std::nullopt;
}

std::optional<uint64_t> Pragma::number(StringRef Key) const {
  uint64_t Number = 0;
  return option(Key).value_or("").getAsInteger(10, Number) ? std::nullopt : std::optional(Number);
}

void Pragma::set(StringRef Key, StringRef Value) {
  const auto Known = find_if(Options, [&](const auto &Option) { return Option.first == Key; });
  (Known == Options.end() ? Options.emplace_back(Key, "") : *Known).second = Value;
}

bool Pragma::covers(StringRef Path) const {
  return isPathWithin(Path, Subject) || isPathWithin(Subject, Path);
}

void Pragma::addOuterDimensions(unsigned Count) {
  // Dimension 0 stands for all.
  if (const uint64_t Dimension = number("dim").value_or(1);
      Count > 0 && Dimension > 0 && (Name == "array_partition" || Name == "array_reshape"))
    set("dim", utostr(Dimension + Count));
}

std::string Pragma::text(StringRef Variable) const {
  std::string Text = Name;
  if (!Variable.empty())
    Text += (Name == "interface" || Name == "cache" ? " port=" : " variable=") + Variable.str();
  for (const auto &[Key, Value] : Options)
    Text += " " + (Key == "ii" ? "II" : Key) + (Value.empty() ? "" : "=") + Value;
  return Text;
}

MDNode *Pragma::toMetadata(LLVMContext &Context) const {
  auto Text = [&](StringRef Bytes) -> Metadata * { return MDString::get(Context, Bytes); };
  SmallVector<Metadata *, 12> Operands = {
      Text(PragmaTag), Text(Name), Text(Subject), Text(File),
      ConstantAsMetadata::get(ConstantInt::get(Type::getInt32Ty(Context), Line))};
  for (const auto &[Key, Value] : Options)
    Operands.append({Text(Key), Text(Value)});
  return MDNode::get(Context, Operands);
}

std::optional<Pragma> Pragma::fromMetadata(const Metadata *Node) {
  const auto *Tuple = dyn_cast_or_null<MDTuple>(Node);
  if (!Tuple || Tuple->getNumOperands() < FirstPragmaOption || stringAt(*Tuple, 0) != PragmaTag)
    return std::nullopt;
  Pragma Read = {
      stringAt(*Tuple, 1).str(), {}, stringAt(*Tuple, 2).str(), stringAt(*Tuple, 3).str()};
  if (const auto *Line = mdconst::dyn_extract_or_null<ConstantInt>(Tuple->getOperand(4)))
    Read.Line = Line->getLimitedValue(UINT32_MAX);
  for (unsigned Index = FirstPragmaOption; Index + 1 < Tuple->getNumOperands(); Index += 2)
    Read.Options.emplace_back(stringAt(*Tuple, Index), stringAt(*Tuple, Index + 1));
  return Read;
}

const Pragma *findPragma(const Pragmas &All, StringRef Name) {
  const auto Found = find_if(reverse(All), [&](const Pragma &P) { return P.Name == Name; });
  return Found == All.rend() ? nullptr : &*Found;
}

Pragmas pragmasOf(const Value &Holder) {
  if (const auto *Slot = dyn_cast<AllocaInst>(&Holder))
    return pragmasAmong(Slot->getMetadata(PragmaListKind));
  const auto *Symbol = dyn_cast<GlobalObject>(&Holder);
  return pragmasAmong(Symbol ? Symbol->getMetadata(PragmaListKind) : nullptr);
}

Pragmas pragmasOfFunction(const Function &F) {
  Pragmas All = pragmasOf(F);
  erase_if(All, [](const Pragma &P) { return !P.Subject.empty(); });
  return All;
}

Pragmas pragmasOfPort(const Function &F, StringRef Name) {
  Pragmas All = pragmasOf(F);
  erase_if(All, [&](const Pragma &P) { return P.Subject.empty() || !P.covers(Name); });
  return All;
}

Pragmas pragmasOfPiece(const Value &Whole, StringRef Path) {
  Pragmas All = pragmasOf(Whole);
  erase_if(All, [&](const Pragma &P) { return !P.covers(Path); });
  // An aggregate joins pieces again, so it must still say which.
  for (Pragma &P : All)
    if (P.Name != "aggregate" && P.Name != "disaggregate")
      P.Subject.erase(0, Path.size());
  return All;
}

void setPragmas(Value &Holder, const Pragmas &All) {
  LLVMContext &Context = Holder.getContext();
  SmallVector<Metadata *, 4> Entries;
  for (const Pragma &P : All)
    Entries.push_back(P.toMetadata(Context));
  MDNode *List = All.empty() ? nullptr : MDNode::get(Context, Entries);
  if (auto *Slot = dyn_cast<AllocaInst>(&Holder))
    Slot->setMetadata(PragmaListKind, List);
  else if (auto *Symbol = dyn_cast<GlobalObject>(&Holder))
    Symbol->setMetadata(PragmaListKind, List);
}

bool addPragmas(Value &Holder, const Pragmas &More) {
  if (More.empty())
    return false;
  Pragmas All = pragmasOf(Holder);
  const size_t Known = All.size();
  for (const Pragma &P : More)
    if (!is_contained(All, P))
      All.push_back(P);
  setPragmas(Holder, All);
  return All.size() > Known;
}

void setInliningByPragmas(Function &F) {
  const Pragmas Own = pragmasOfFunction(F);
  if (F.hasOptNone() || F.hasFnAttribute(Attribute::AlwaysInline))
    return;
  if (any_of(Own, [](const Pragma &P) { return P.Name == "inline" && !P.option("off"); }))
    F.removeFnAttr(Attribute::NoInline);
  else if (any_of(Own, [](const Pragma &P) { return P.Name != "function_instantiate"; }))
    F.addFnAttr(Attribute::NoInline);
}

void ignorePragma(Module &M, const Pragma &P, const Twine &Why) {
  LLVMContext &Context = M.getContext();
  M.getOrInsertNamedMetadata(IgnoredPragmaList)
      ->addOperand(
          MDNode::get(Context, {P.toMetadata(Context), MDString::get(Context, Why.str())}));
}

std::vector<std::pair<Pragma, std::string>> takeIgnoredPragmas(Module &M) {
  std::vector<std::pair<Pragma, std::string>> Ignored;
  NamedMDNode *List = M.getNamedMetadata(IgnoredPragmaList);
  if (!List)
    return Ignored;
  for (const MDNode *Entry : List->operands())
    if (Entry->getNumOperands() == 2)
      if (std::optional<Pragma> Read = Pragma::fromMetadata(Entry->getOperand(0)))
        Ignored.emplace_back(std::move(*Read), stringAt(*Entry, 1));
  List->eraseFromParent();
  return Ignored;
}

Pragmas pragmasOfLoop(const MDNode *LoopID) { return pragmasAmong(LoopID); }

StringRef labelOfLoop(const MDNode *LoopID) {
  if (LoopID)
    for (const Metadata *Entry : LoopID->operands())
      if (const auto *Label = dyn_cast_or_null<MDTuple>(Entry);
          Label && Label->getNumOperands() == 2 && stringAt(*Label, 0) == LoopLabelTag)
        return stringAt(*Label, 1);
  return "";
}

MDNode *describeLoop(MDNode &LoopID, const Pragmas &More, StringRef Label) {
  LLVMContext &Context = LoopID.getContext();
  SmallVector<MDNode *, 4> Added;
  if (!Label.empty())
    Added.push_back(MDNode::get(
        Context, {MDString::get(Context, LoopLabelTag), MDString::get(Context, Label)}));
  for (const Pragma &P : More)
    Added.push_back(P.toMetadata(Context));
  return makePostTransformationMetadata(Context, &LoopID, {}, Added);
}

void settleLoopIDs(Function &F) {
  std::optional<DominatorTree> Tree;
  DenseMap<const BasicBlock *, SmallVector<MDNode *, 1>> OfHeader;
  for (BasicBlock &Block : F) {
    Instruction &Branch = *Block.getTerminator();
    MDNode *ID = Branch.getMetadata(LLVMContext::MD_loop);
    if (pragmasOfLoop(ID).empty() && labelOfLoop(ID).empty())
      continue;
    if (!Tree)
      Tree.emplace(F);
    MDNode *Settled = nullptr;
    for (const BasicBlock *Header : successors(&Block))
      if (Tree->dominates(Header, &Block)) {
        OfHeader[Header].push_back(ID);
        Settled = *find_if(OfHeader[Header], [&](const MDNode *Earlier) {
          return equal(drop_begin(Earlier->operands()), drop_begin(ID->operands()));
        });
      }
    Branch.setMetadata(LLVMContext::MD_loop, Settled);
  }
}

} // namespace rmstruct
