//===- Decays.cpp - Keep the decay of an array in a global in the IR ------===//

#include "driver/Decays.h"

#include "clang/AST/ASTConsumer.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/AST/ExprCXX.h"
#include "clang/Basic/Builtins.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"

using namespace clang;

namespace rmstruct {
namespace {

class DecayKeeper : public ASTConsumer {
public:
  void Initialize(ASTContext &Given) override { Context = &Given; }

  bool HandleTopLevelDecl(DeclGroupRef Group) override {
    for (Decl *Declared : Group)
      visit(*Declared);
    return true;
  }

private:
  /// Each instance of a template comes as a declaration of its own.
  void visit(Decl &Declared) {
    auto *Scope = dyn_cast<DeclContext>(&Declared);
    if (!Scope || Scope->isDependentContext() || Declared.isInvalidDecl())
      return;
    if (auto *Function = dyn_cast<FunctionDecl>(&Declared);
        Function && Function->doesThisDeclarationHaveABody())
      visit(Function->getBody());
    if (auto *Constructor = dyn_cast<CXXConstructorDecl>(&Declared))
      for (CXXCtorInitializer *Member : Constructor->inits())
        visit(Member->getInit());
    for (Decl *Inner : Scope->noload_decls())
      visit(*Inner);
  }

  void visit(Stmt *Root) {
    SmallVector<Stmt *> Pending = {Root};
    while (!Pending.empty()) {
      Stmt *Next = Pending.pop_back_val();
      if (auto *Lambda = dyn_cast_or_null<LambdaExpr>(Next))
        visit(*Lambda->getCallOperator());
      if (!Next || isa<LambdaExpr>(Next))
        continue;
      if (auto *Subscript = dyn_cast<ArraySubscriptExpr>(Next); Subscript && isKept(*Subscript)) {
        Pending.append({Subscript->getBase()->IgnoreImpCasts(), Subscript->getIdx()});
        continue;
      }
      // As a pointer to a struct, the first element may stand for the array's owner.
      if (auto *Cast = dyn_cast<CastExpr>(Next);
          Cast && Cast->getCastKind() == CK_BitCast && Cast->getType()->isPointerType() &&
          Cast->getType()->getPointeeType()->isRecordType()) {
        Pending.push_back(Cast->IgnoreParenCasts());
        continue;
      }
      llvm::append_range(Pending, Next->children());
      if (auto *Cast = dyn_cast<ImplicitCastExpr>(Next);
          Cast && Cast->getCastKind() == CK_ArrayToPointerDecay && isFolded(*Cast->getSubExpr()))
        Cast->setSubExpr(throughIdentity(*Cast->getSubExpr()));
    }
  }

  /// Any index but a constant 0 leaves a GEP.
  bool isKept(const ArraySubscriptExpr &Subscript) const {
    Expr::EvalResult Index;
    return Subscript.isInstantiationDependent() || Subscript.containsErrors() ||
           !Subscript.getIdx()->EvaluateAsInt(Index, *Context) || !Index.Val.getInt().isZero();
  }

  /// Whether \p Array has a constant address in a global struct. One that is less aligned than its
  /// type is left alone, since the identity would lose that fact.
  bool isFolded(const Expr &Array) const {
    const auto *Through = dyn_cast<UnaryOperator>(&Array);
    const auto *Call = Through ? dyn_cast<CallExpr>(Through->getSubExpr()) : nullptr;
    Expr::EvalResult Place;
    if ((Call && Identity && Call->getCalleeDecl() == Identity) || isa<StringLiteral>(Array) ||
        Array.isInstantiationDependent() || Array.containsErrors() || !Array.isLValue() ||
        !Array.getType()->isConstantArrayType() || !Array.EvaluateAsLValue(Place, *Context))
      return false;
    const auto *Global =
        dyn_cast_or_null<VarDecl>(Place.Val.getLValueBase().dyn_cast<const ValueDecl *>());
    if (!Global || !Context->getBaseElementType(Global->getType())->isRecordType() ||
        Context->hasSameUnqualifiedType(Global->getType(), Array.getType()))
      return false;
    return Context->getDeclAlign(Global).alignmentAtOffset(Place.Val.getLValueOffset()) >=
           Context->getTypeAlignInChars(Array.getType());
  }

  /// `*__builtin_align_down(&Array, 1)`, which is still a constant expression.
  Expr *throughIdentity(Expr &Array) {
    const SourceLocation At = Array.getExprLoc();
    const QualType Signature = Context->getFunctionType(Context->VoidPtrTy, {}, {});
    if (!Identity) {
      Identity = FunctionDecl::Create(*Context, Context->getTranslationUnitDecl(), {}, {},
                                      &Context->Idents.get("__builtin_align_down"), Signature,
                                      nullptr, SC_Extern);
      Identity->setImplicit();
      Identity->addAttr(BuiltinAttr::CreateImplicit(*Context, Builtin::BI__builtin_align_down));
    }
    auto Apply = [&](UnaryOperatorKind Operator, Expr *Operand, QualType Type, ExprValueKind Kind) {
      return UnaryOperator::Create(*Context, Operand, Operator, Type, Kind, OK_Ordinary, At, false,
                                   {});
    };
    const QualType Pointer = Context->getPointerType(Array.getType());
    Expr *Name = DeclRefExpr::Create(*Context, {}, {}, Identity, false, At, Context->BuiltinFnTy,
                                     VK_PRValue);
    Expr *Callee = ImplicitCastExpr::Create(*Context, Context->getPointerType(Signature),
                                            CK_BuiltinFnToFnPtr, Name, nullptr, VK_PRValue, {});
    Expr *One = IntegerLiteral::Create(
        *Context, llvm::APInt(Context->getIntWidth(Context->IntTy), 1), Context->IntTy, At);
    Expr *Call =
        CallExpr::Create(*Context, Callee, {Apply(UO_AddrOf, &Array, Pointer, VK_PRValue), One},
                         Pointer, VK_PRValue, At, {});
    return Apply(UO_Deref, Call, Array.getType(), VK_LValue);
  }

  ASTContext *Context = nullptr;
  FunctionDecl *Identity = nullptr;
};

} // namespace

std::unique_ptr<ASTConsumer> createDecayKeeper() { return std::make_unique<DecayKeeper>(); }

void removeIdentities(llvm::Module &M) {
  for (llvm::Function &Declared : llvm::make_early_inc_range(M)) {
    if (Declared.getIntrinsicID() != llvm::Intrinsic::ptrmask)
      continue;
    for (llvm::User *U : llvm::make_early_inc_range(Declared.users())) {
      auto *Call = cast<llvm::CallBase>(U);
      const auto *Mask = dyn_cast<llvm::ConstantInt>(Call->getArgOperand(1));
      if (!Mask || !Mask->isMinusOne())
        continue;
      Call->replaceAllUsesWith(Call->getArgOperand(0));
      Call->eraseFromParent();
    }
    if (Declared.use_empty())
      Declared.eraseFromParent();
  }
}

} // namespace rmstruct
