//===- PragmaScope.cpp - What the names in a pragma mean ------------------===//

#include "driver/PragmaScope.h"

#include "clang/AST/ASTLambda.h"
#include "clang/Parse/Parser.h"
#include "clang/Sema/EnterExpressionEvaluationContext.h"
#include "clang/Sema/SemaInternal.h"
#include "clang/Sema/Template.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace rmstruct {
namespace {

/// The parser may look past the end of an expression, and there is no file left behind it.
constexpr size_t EndTokens = 4;

/// The parameter called \p Name of a template that \p Function is an instance of, or a member of.
const NamedDecl *findTemplateParameter(const FunctionDecl &Function, const IdentifierInfo *Name) {
  const FunctionDecl *Pattern = Function.getTemplateInstantiationPattern();
  SmallVector<const TemplateParameterList *, 4> Lists;
  for (const DeclContext *In = Pattern; In; In = In->getLexicalParent()) {
    if (const TemplateParameterList *Own = cast<Decl>(In)->getDescribedTemplateParams())
      Lists.push_back(Own);
    // A member that is defined outside its class names the parameters of that anew.
    if (const auto *Member = dyn_cast<FunctionDecl>(In))
      for (const unsigned Index : llvm::seq(Member->getNumTemplateParameterLists()))
        Lists.push_back(Member->getTemplateParameterList(Index));
  }
  for (const TemplateParameterList *List : Lists)
    for (const NamedDecl *Param : *List)
      if (Param->getIdentifier() == Name)
        return Param;
  return nullptr;
}

/// An instance has forgotten the names of its template's parameters. This makes a typedef or a
/// constant to stand for one; null if \p Name is none.
NamedDecl *declareTemplateArgument(Sema &Meaning, const FunctionDecl &Function, const Token &Name) {
  const NamedDecl *Param = findTemplateParameter(Function, Name.getIdentifierInfo());
  if (!Param)
    return nullptr;
  const auto [Depth, Index] = getDepthAndIndex(const_cast<NamedDecl *>(Param));
  const MultiLevelTemplateArgumentList Arguments = Meaning.getTemplateInstantiationArgs(&Function);
  if (Depth >= Arguments.getNumLevels() || !Arguments.hasTemplateArgument(Depth, Index))
    return nullptr;
  const TemplateArgument &Argument = Arguments(Depth, Index);
  ASTContext &Context = Meaning.Context;
  const SourceLocation At = Name.getLocation();
  if (Argument.getKind() == TemplateArgument::Type)
    return TypedefDecl::Create(Context, Meaning.CurContext, At, At, Name.getIdentifierInfo(),
                               Context.getTrivialTypeSourceInfo(Argument.getAsType()));
  if (Argument.getKind() != TemplateArgument::Integral)
    return nullptr;
  auto *Constant = VarDecl::Create(Context, Meaning.CurContext, At, At, Name.getIdentifierInfo(),
                                   Argument.getIntegralType().withConst(), nullptr, SC_Static);
  Constant->setInit(Meaning.BuildExpressionFromNonTypeTemplateArgument(Argument, At).get());
  return Constant;
}

void addNames(const DeclStmt &Declaration, SmallVectorImpl<NamedDecl *> &Names) {
  for (Decl *Declared : Declaration.decls()) {
    if (auto *Named = dyn_cast<NamedDecl>(Declared))
      Names.push_back(Named);
    if (const auto *Enum = dyn_cast<EnumDecl>(Declared); Enum && !Enum->isScoped())
      llvm::append_range(Names, Enum->enumerators());
  }
}

std::optional<bool> constantTruthOf(const Expr *Condition, const FunctionDecl &In) {
  bool Truth = false;
  return Condition && !Condition->isValueDependent() &&
                 Condition->EvaluateAsBooleanCondition(Truth, In.getASTContext())
             ? std::optional(Truth)
             : std::nullopt;
}

} // namespace

bool encloses(SourceRange Range, SourceLocation At, const SourceManager &Sources) {
  return Range.isValid() && Sources.isBeforeInTranslationUnit(Range.getBegin(), At) &&
         Sources.isBeforeInTranslationUnit(At, Range.getEnd());
}

bool isLoop(const Stmt &S, const FunctionDecl &In) {
  if (const auto *Do = dyn_cast<DoStmt>(&S))
    return constantTruthOf(Do->getCond(), In).value_or(true);
  return isa<ForStmt, WhileStmt, CXXForRangeStmt>(S);
}

const Stmt *deadBranchOf(const Stmt &S, const FunctionDecl &In) {
  const auto *If = dyn_cast<IfStmt>(&S);
  const std::optional<bool> Truth = constantTruthOf(If ? If->getCond() : nullptr, In);
  if (!Truth)
    return nullptr;
  return *Truth ? If->getElse() : If->getThen();
}

PragmaScope::PragmaScope(Sema &Meaning, const FunctionDecl &Function, SourceLocation At)
    : Meaning(Meaning), Function(Function) {
  enter(Function, At);
}

void PragmaScope::enter(const FunctionDecl &Owner, SourceLocation At) {
  if (const auto *Outer = dyn_cast_or_null<FunctionDecl>(Owner.getParentFunctionOrMethod()))
    enter(*Outer, At);
  const SourceManager &Sources = Meaning.getSourceManager();
  llvm::append_range(Visible, Owner.parameters());
  Loop = nullptr;
  IsReached = true;
  for (const Stmt *Around = Owner.getBody(); Around && IsReached;) {
    if (isLoop(*Around, Owner))
      Loop = Around;
    IsInPart = Around != Owner.getBody() && Around != Loop &&
               !(Loop && llvm::is_contained(Loop->children(), Around));
    const Stmt *Inner = nullptr;
    for (const Stmt *Child : Around->children()) {
      if (Child && encloses(Child->getSourceRange(), At, Sources))
        Inner = Child;
      else if (const auto *Declaration = dyn_cast_or_null<DeclStmt>(Child);
               Declaration && Declaration->getBeginLoc().isValid())
        addNames(*Declaration, Sources.isBeforeInTranslationUnit(Declaration->getBeginLoc(), At)
                                   ? Visible
                                   : Following);
    }
    const auto *Declaration = dyn_cast_or_null<DeclStmt>(Inner);
    IsReached = !Inner || (Inner != deadBranchOf(*Around, Owner) && !isa<LambdaExpr>(Inner) &&
                           !(Declaration && isa<RecordDecl>(*Declaration->decl_begin())));
    Around = Inner;
  }
}

NamedDecl *PragmaScope::findLocal(const Token &Name) const {
  auto IsNamed = [&](const NamedDecl *D) { return D->getIdentifier() == Name.getIdentifierInfo(); };
  if (const auto Found = llvm::find_if(llvm::reverse(Visible), IsNamed); Found != Visible.rend())
    return *Found;
  if (NamedDecl *Argument = declareTemplateArgument(Meaning, Function, Name))
    return Argument;
  const auto *Found = llvm::find_if(Following, IsNamed);
  return Found != Following.end() && !Name.getIdentifierInfo()->getFETokenInfo() ? *Found : nullptr;
}

const Expr *PragmaScope::parse(ArrayRef<Token> Text) const {
  // Anything with braces could declare or run something.
  if (Text.empty() || llvm::any_of(Text, [](const Token &T) { return T.is(tok::l_brace); }))
    return nullptr;
  Preprocessor &Source = Meaning.getPreprocessor();
  auto &Reader = *static_cast<Parser *>(Source.getCodeCompletionHandler());
  DiagnosticsEngine &Messages = Meaning.getDiagnostics();
  const bool WasQuiet = Messages.getSuppressAllDiagnostics();
  Messages.setSuppressAllDiagnostics(true);
  const DiagnosticErrorTrap Errors(Messages);

  // A lambda's record of its captures is gone, so its names are read in the function around it.
  auto *Context = static_cast<DeclContext *>(const_cast<FunctionDecl *>(&Function));
  while (isLambdaCallOperator(Context))
    Context = Context->getParent()->getParent();
  const llvm::SaveAndRestore FileScope(Meaning.TUScope, Reader.getCurScope());
  const Sema::ContextRAII Inside(Meaning, Context);
  Meaning.PushFunctionScope();
  Parser::ParseScope Body(&Reader, Scope::FnScope | Scope::DeclScope);
  Reader.getCurScope()->setEntity(Context);
  for (const Token &Name : Text)
    if (NamedDecl *Local = Name.is(tok::identifier) ? findLocal(Name) : nullptr;
        Local && llvm::none_of(Reader.getCurScope()->decls(), [&](const Decl *Known) {
          return cast<NamedDecl>(Known)->getIdentifier() == Local->getIdentifier();
        })) {
      Reader.getCurScope()->AddDecl(Local);
      Meaning.IdResolver.AddDecl(Local);
    }

  Token End = Reader.getCurToken();
  assert(End.is(tok::eof) && "the program has been read");
  End.setLocation(Text.back().getLocation());
  auto Stream = std::make_unique<Token[]>(Text.size() + EndTokens);
  std::fill_n(llvm::copy(Text, Stream.get()), EndTokens, End);
  Source.EnterTokenStream(std::move(Stream), Text.size() + EndTokens,
                          /*DisableMacroExpansion=*/true, /*IsReinject=*/true);
  Reader.ConsumeAnyToken();
  ExprResult Read;
  {
    // This context instantiates the constants that it needs, and uses nothing.
    const EnterExpressionEvaluationContext Unused(
        Meaning, Sema::ExpressionEvaluationContext::UnevaluatedList);
    Read = Reader.ParseExpression();
  }
  const bool IsWhole = Reader.getCurToken().is(tok::eof);
  while (Reader.getCurToken().isNot(tok::eof))
    Reader.ConsumeAnyToken();
  Body.Exit();
  Meaning.PopFunctionScopeInfo();
  Messages.setSuppressAllDiagnostics(WasQuiet);
  return IsWhole && Read.isUsable() && !Errors.hasErrorOccurred() &&
                 !Read.get()->isInstantiationDependent()
             ? Read.get()
             : nullptr;
}

} // namespace rmstruct
