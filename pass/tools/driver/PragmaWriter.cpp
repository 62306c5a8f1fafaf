//===- PragmaWriter.cpp - Put pragmas and the labels of loops into the IR -===//

#include "driver/PragmaWriter.h"

#include "driver/PragmaScope.h"
#include "support/SourceNames.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/ASTLambda.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DeclFriend.h"
#include "clang/AST/ExprCXX.h"
#include "clang/AST/GlobalDecl.h"
#include "clang/Basic/SourceManager.h"
#include "clang/CodeGen/ModuleBuilder.h"
#include "clang/Sema/Sema.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"

using namespace clang;

namespace rmstruct {
namespace {

using LineAndColumn = std::pair<unsigned, unsigned>;

/// What `variable=a.b[1].c` names.
struct NamedPart {
  /// Null for `this`.
  const VarDecl *Root = nullptr;
  std::string Path;
  unsigned Subscripts = 0;
};

std::optional<NamedPart> partOf(const Expr *Named) {
  NamedPart Part;
  bool IsBehindPointer = false;
  while (Named) {
    Named = Named->IgnoreParenImpCasts();
    const auto *Member = dyn_cast<MemberExpr>(Named);
    const auto *Name = dyn_cast<DeclRefExpr>(Named);
    Part.Root = Name     ? dyn_cast<VarDecl>(Name->getDecl())
                : Member ? dyn_cast<VarDecl>(Member->getMemberDecl())
                         : nullptr;
    if (isa<CXXThisExpr>(Named) || (Part.Root && (!IsBehindPointer || isa<ParmVarDecl>(Part.Root))))
      return Part;
    if (Part.Root || IsBehindPointer)
      break;
    if (Member && isa<FieldDecl>(Member->getMemberDecl())) {
      if (const StringRef Field = Member->getMemberDecl()->getName(); !Field.empty())
        Part.Path.insert(0, "." + Field.str());
      Named = Member->getBase();
    } else if (const auto *Element = dyn_cast<ArraySubscriptExpr>(Named)) {
      ++Part.Subscripts;
      Named = Element->getBase();
    } else if (const auto *Unary = dyn_cast<UnaryOperator>(Named);
               Unary && Unary->getOpcode() == UO_Deref) {
      Named = Unary->getSubExpr();
    } else {
      break;
    }
    IsBehindPointer = Named->IgnoreParenImpCasts()->getType()->isPointerType();
  }
  return std::nullopt;
}

/// The loops of a function in IR, by where they start. Those of one macro are in their order.
std::map<LineAndColumn, SmallVector<llvm::MDNode *, 1>> loopsByPlace(llvm::Function &F) {
  llvm::DenseMap<const llvm::BasicBlock *, unsigned> Numbers;
  for (const llvm::BasicBlock &Block : F)
    Numbers.try_emplace(&Block, Numbers.size());
  std::multimap<unsigned, llvm::MDNode *> ByHeader;
  for (llvm::BasicBlock &Block : F)
    if (llvm::MDNode *ID = Block.getTerminator()->getMetadata(llvm::LLVMContext::MD_loop))
      ByHeader.emplace(Numbers.lookup(Block.getTerminator()->getSuccessor(0)), ID);
  std::map<LineAndColumn, SmallVector<llvm::MDNode *, 1>> Loops;
  for (llvm::MDNode *ID : llvm::make_second_range(ByHeader))
    if (const auto *Start =
            ID->getNumOperands() > 1 ? dyn_cast<llvm::DILocation>(ID->getOperand(1)) : nullptr)
      if (auto &Here = Loops[{Start->getLine(), Start->getColumn()}]; !llvm::is_contained(Here, ID))
        Here.push_back(ID);
  return Loops;
}

/// Writes the pragmas of one function of the IR.
class FunctionWriter {
public:
  FunctionWriter(llvm::Function &F, const FunctionDecl &Source, Sema &Meaning,
                 CodeGenerator &Generator)
      : F(F), M(*F.getParent()), Source(Source), Meaning(Meaning), Generator(Generator),
        Sources(Meaning.getSourceManager()) {}

  void add(const PragmaLine &Line) {
    const PragmaScope Scope(Meaning, Source, Line.At);
    if (!Scope.isReached())
      return;
    Pragma P = Line.Written;
    const std::optional<std::string> Holds =
        Line.Condition.empty() ? "1" : evaluate(Line.Condition, Scope, P);
    if (Holds.value_or("0") == "0")
      return;
    if (!Line.Fault.empty())
      return ignorePragma(M, P, Line.Fault);
    for (const auto &[Key, Text] : Line.Constants) {
      const std::optional<std::string> Value = evaluate(Text, Scope, P);
      if (!Value)
        return;
      P.set(Key, *Value);
    }
    if (Line.Target == PragmaTarget::Block && Scope.isInPart())
      return ignorePragma(M, P, "its block is neither a loop nor a function");
    const bool IsForLoop =
        Scope.loop() &&
        llvm::is_contained({PragmaTarget::Loop, PragmaTarget::Region, PragmaTarget::Block},
                           Line.Target);
    for (const Tokens &Text : Line.Variables)
      addToVariable(P, Text, Scope);
    if (IsForLoop)
      OfLoops[Scope.loop()].push_back(P);
    else if (Line.Target == PragmaTarget::Loop)
      ignorePragma(M, P, "it is in no loop");
    else if (Line.Variables.empty())
      addPragmas(F, {P});
    if (P.Name == "dataflow")
      Regions.emplace_back(IsForLoop ? Scope.loop() : Source.getBody(), P);
  }

  void finishLoops() {
    const auto InIR = loopsByPlace(F);
    std::map<LineAndColumn, SmallVector<const Stmt *, 1>> InSource;
    llvm::DenseMap<const Stmt *, StringRef> Labels;
    if (!InIR.empty() || !OfLoops.empty())
      walk(*Source.getBody(), [&](const Stmt &S) {
        if (const auto *Label = dyn_cast<LabelStmt>(&S))
          Labels[Label->stripLabelLikeStatements()] = Label->getName();
        else if (isLoop(S, Source))
          InSource[placeOf(S.getBeginLoc())].push_back(&S);
      });
    llvm::DenseMap<llvm::MDNode *, llvm::MDNode *> Described;
    for (const auto &[Place, Loops] : InSource) {
      const auto IDs = InIR.find(Place);
      for (const auto [Index, Loop] : llvm::enumerate(Loops)) {
        const Pragmas Own = OfLoops.lookup(Loop);
        if (IDs == InIR.end() || IDs->second.size() != Loops.size())
          for (const Pragma &P : Own)
            missHolder(P, "its loop");
        else if (!Own.empty() || Labels.contains(Loop))
          Described[IDs->second[Index]] =
              describeLoop(*IDs->second[Index], Own, Labels.lookup(Loop));
      }
    }
    for (llvm::BasicBlock &Block : F)
      if (llvm::MDNode *New =
              Described.lookup(Block.getTerminator()->getMetadata(llvm::LLVMContext::MD_loop)))
        Block.getTerminator()->setMetadata(llvm::LLVMContext::MD_loop, New);
  }

  /// The functions that a dataflow region calls are its stages. One that asks to be inlined hands
  /// that role to those that it calls. All functions have their own pragmas by now.
  void markStages() {
    llvm::SmallPtrSet<const FunctionDecl *, 8> Seen;
    while (!Regions.empty()) {
      const std::pair<const Stmt *, Pragma> Region = Regions.pop_back_val();
      walk(*Region.first, [&](const Stmt &S) {
        const FunctionDecl *Callee =
            isa<CallExpr>(S) ? cast<CallExpr>(S).getDirectCallee() : nullptr;
        llvm::Function *Stage = Callee && mayBeStage(*Callee) && Seen.insert(Callee).second
                                    ? M.getFunction(Generator.GetMangledName(Callee))
                                    : nullptr;
        if (!Stage)
          return;
        const Pragmas Own = pragmasOfFunction(*Stage);
        if (const Pragma *Inline = findPragma(Own, "inline"); !Inline)
          addPragmas(*Stage,
                     {{"inline", {{"off", ""}}, "", Region.second.File, Region.second.Line}});
        else if (!Inline->option("off") && Callee->hasBody())
          Regions.emplace_back(Callee->getBody(), Region.second);
      });
    }
  }

private:
  /// In the order of the source, without what never becomes this function's code.
  void walk(const Stmt &Root, llvm::function_ref<void(const Stmt &)> Visit) const {
    SmallVector<const Stmt *> Pending = {&Root};
    while (!Pending.empty()) {
      const Stmt &Next = *Pending.pop_back_val();
      Visit(Next);
      const Stmt *Dead = deadBranchOf(Next, Source);
      const size_t Before = Pending.size();
      for (const Stmt *Child : Next.children())
        if (Child && Child != Dead && !isa<LambdaExpr>(Child))
          Pending.push_back(Child);
      std::reverse(Pending.begin() + Before, Pending.end());
    }
  }

  LineAndColumn placeOf(SourceLocation At) const {
    const PresumedLoc Place = Sources.getPresumedLoc(At);
    return Place.isValid() ? LineAndColumn(Place.getLine(), Place.getColumn()) : LineAndColumn();
  }

  /// Arithmetic and the members of streams are operations, and no processes.
  bool mayBeStage(const FunctionDecl &Callee) const {
    const PresumedLoc Place = Sources.getPresumedLoc(Callee.getLocation());
    return (Callee.getIdentifier() || Callee.getOverloadedOperator() == OO_Call) &&
           (!Callee.isConstexpr() || isLambdaCallOperator(&Callee)) && !Callee.getBuiltinID() &&
           !Callee.hasAttr<AlwaysInlineAttr>() && Place.isValid() &&
           !isLibraryFile(Place.getFilename()) &&
           !StringRef(Callee.getQualifiedNameAsString()).starts_with("hls::");
  }

  /// Clang makes several functions of a constructor or destructor, and only one has the body.
  void missHolder(const Pragma &P, const Twine &Holder) const {
    if (!F.getSubprogram())
      ignorePragma(M, P, "without debug info " + Holder + " cannot be found");
    else if (!isa<CXXConstructorDecl, CXXDestructorDecl>(Source))
      ignorePragma(M, P, Holder + " is not in the code that clang makes of its function");
  }

  /// As a decimal number.
  std::optional<std::string> evaluate(const Tokens &Text, const PragmaScope &Scope,
                                      const Pragma &P) const {
    const Expr *Read = Scope.parse(Text);
    Expr::EvalResult Result;
    if (Read && Read->EvaluateAsRValue(Result, Meaning.Context, /*InConstantContext=*/true)) {
      if (Result.Val.isInt())
        return llvm::toString(Result.Val.getInt(), 10);
      llvm::APSInt Whole(64, /*isUnsigned=*/false);
      bool IsExact = false;
      if (Result.Val.isFloat())
        Result.Val.getFloat().convertToInteger(Whole, llvm::APFloat::rmTowardZero, &IsExact);
      if (IsExact)
        return llvm::toString(Whole, 10);
    }
    ignorePragma(M, P,
                 "'" + spellTokens(Text, Meaning.getPreprocessor()) + "' is no integer constant");
    return std::nullopt;
  }

  void addToVariable(Pragma P, const Tokens &Text, const PragmaScope &Scope) {
    if (Text.size() == 1 && Text.front().is(tok::kw_return)) {
      P.Subject = "result";
      addPragmas(F, {P});
      return;
    }
    const std::string Name = "'" + spellTokens(Text, Meaning.getPreprocessor()) + "'";
    const std::optional<NamedPart> Part = partOf(Scope.parse(Text));
    if (!Part)
      return ignorePragma(M, P, Name + " is no variable, and no member or element of one");
    P.addOuterDimensions(Part->Subscripts);
    P.Subject = Part->Path;
    llvm::Value *Holder = Part->Root ? storageOf(*Part->Root) : nullptr;
    const bool IsOwn = !Part->Root || Part->Root->getDeclContext() == &Source;
    if (!Holder && IsOwn &&
        (!Part->Root || isa<ParmVarDecl>(Part->Root) || Part->Root->isNRVOVariable())) {
      Holder = &F;
      P.Subject.insert(0, !Part->Root                    ? "this"
                          : isa<ParmVarDecl>(Part->Root) ? Part->Root->getName()
                                                         : "result");
    }
    if (Holder)
      addPragmas(*Holder, {P});
    else
      missHolder(P, Name);
  }

  /// The global or the slot of \p Variable; null for a parameter.
  llvm::Value *storageOf(const VarDecl &Variable) const {
    if (isa<ParmVarDecl>(Variable))
      return nullptr;
    if (Variable.hasGlobalStorage() &&
        (!Variable.isStaticLocal() || Meaning.getLangOpts().CPlusPlus))
      return M.getNamedGlobal(Generator.GetMangledName(&Variable));
    auto IsIt = [&](llvm::Value &Storage) {
      const llvm::DIVariable *Described = sourceVariableOf(Storage);
      return Described && Described->getName() == Variable.getName() &&
             Described->getLine() == placeOf(Variable.getLocation()).first;
    };
    if (Variable.isStaticLocal()) {
      const std::string Prefix = (F.getName() + ".").str();
      for (llvm::GlobalVariable &Global : M.globals())
        if (Global.getName().starts_with(Prefix) && IsIt(Global))
          return &Global;
    }
    for (llvm::Instruction &I : F.getEntryBlock())
      if (isa<llvm::AllocaInst>(I) && I.isUsedByMetadata() && IsIt(I))
        return &I;
    return nullptr;
  }

  llvm::Function &F;
  llvm::Module &M;
  const FunctionDecl &Source;
  Sema &Meaning;
  CodeGenerator &Generator;
  const SourceManager &Sources;
  llvm::DenseMap<const Stmt *, Pragmas> OfLoops;
  SmallVector<std::pair<const Stmt *, Pragma>, 0> Regions;
};

ArrayRef<PragmaLine> linesIn(SourceRange Range, ArrayRef<PragmaLine> Lines,
                             const SourceManager &Sources) {
  if (Range.isInvalid())
    return {};
  const PragmaLine *First = llvm::partition_point(Lines, [&](const PragmaLine &Line) {
    return Sources.isBeforeInTranslationUnit(Line.At, Range.getBegin());
  });
  return ArrayRef(First, Lines.end()).take_while([&](const PragmaLine &Line) {
    return encloses(Range, Line.At, Sources);
  });
}

/// Adds the lines that are in any function of \p Scope, also in one that nothing uses.
void findInFunctions(const DeclContext &Scope, ArrayRef<PragmaLine> Lines,
                     const SourceManager &Sources, llvm::DenseSet<const PragmaLine *> &Found) {
  for (const Decl *Declared : Scope.noload_decls()) {
    if (const auto *Friend = dyn_cast<FriendDecl>(Declared); Friend && Friend->getFriendDecl())
      Declared = Friend->getFriendDecl();
    if (const auto *Template = dyn_cast<TemplateDecl>(Declared))
      Declared = Template->getTemplatedDecl();
    if (!Declared || Declared->isImplicit() || Sources.isInSystemHeader(Declared->getLocation()))
      continue;
    // The initialiser of a variable may have a lambda.
    if (isa<DeclaratorDecl>(Declared))
      for (const PragmaLine &Line : linesIn(Declared->getSourceRange(), Lines, Sources))
        Found.insert(&Line);
    else if (const auto *Inner = dyn_cast<DeclContext>(Declared))
      findInFunctions(*Inner, Lines, Sources, Found);
  }
}

} // namespace

void writePragmas(llvm::Module &M, ArrayRef<PragmaLine> Lines, Sema &Meaning,
                  CodeGenerator &Generator) {
  const SourceManager &Sources = Meaning.getSourceManager();
  std::vector<FunctionWriter> Writers;
  for (llvm::Function &F : M) {
    const auto *Source = dyn_cast_or_null<FunctionDecl>(
        F.isDeclaration() ? nullptr : Generator.GetDeclForMangledName(F.getName()));
    if (!Source || !Source->getBody(Source))
      continue;
    FunctionWriter &Writer = Writers.emplace_back(F, *Source, Meaning, Generator);
    for (const PragmaLine &Line : linesIn(Source->getBody()->getSourceRange(), Lines, Sources))
      Writer.add(Line);
    Writer.finishLoops();
  }
  if (Lines.empty())
    return;
  for (FunctionWriter &Writer : Writers)
    Writer.markStages();
  for (llvm::Function &F : M)
    setInliningByPragmas(F);
  llvm::DenseSet<const PragmaLine *> InFunctions;
  findInFunctions(*Meaning.Context.getTranslationUnitDecl(), Lines, Sources, InFunctions);
  for (const PragmaLine &Line : Lines)
    if (!InFunctions.contains(&Line) && !Sources.isInSystemHeader(Line.At))
      ignorePragma(M, Line.Written, "it is in no function");
}

} // namespace rmstruct
