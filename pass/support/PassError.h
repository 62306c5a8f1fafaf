//===- PassError.h - The diagnostic with which the pass fails -------------===//

#ifndef RMSTRUCT_SUPPORT_PASSERROR_H
#define RMSTRUCT_SUPPORT_PASSERROR_H

#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/DiagnosticPrinter.h"

namespace rmstruct {

/// A host and its plugin each have a copy of this class, and so a number of their own for it. Tell
/// it from other diagnostics with `dynamic_cast`.
class PassError : public llvm::DiagnosticInfo {
public:
  enum Kind : uint8_t {
    /// The options do not fit the module. There is no output.
    Refusal,
    /// The output is whole, but does not meet `strict`.
    NotStrict,
  };

  static constexpr llvm::StringLiteral Prefix = "rm-struct: ";

  PassError(Kind What, std::string Message)
      : DiagnosticInfo(number(), llvm::DS_Error), What(What), Message(std::move(Message)) {}

  void print(llvm::DiagnosticPrinter &Out) const override { Out << Prefix << Message; }

  const Kind What;
  const std::string Message;

private:
  static int number() {
    static const int Number = llvm::getNextAvailablePluginDiagnosticKind();
    return Number;
  }
};

} // namespace rmstruct

#endif // RMSTRUCT_SUPPORT_PASSERROR_H
