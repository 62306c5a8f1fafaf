//===- StreamCalls.h - Replace the members of FIFO classes by operations on fields ===//
//
// This runs before the plan. In the kernel, a member's body gives way to calls
// that carry one scalar each, so that the element is split like any variable:
//
//   b = in.read();     becomes     fetch(in); b.data = get.0(in); b.last = get.1(in);
//
// The real members stay outside the kernel, behind functions that simulate each
// operation on the real object. `makeFifos` ties the two together.
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_HARDWARE_STREAMCALLS_H
#define RMSTRUCT_HARDWARE_STREAMCALLS_H

#include "RmStruct/RmStruct.h"
#include "hardware/StreamFields.h"

#include <deque>

namespace rmstruct {

enum class StreamOp : uint8_t {
  /// In the order of the table that a simulated FIFO has.
  Get,
  Put,
  Empty,
  Full,
  Size,
  Holds,
  Open,
  Close,
  /// They come before the first `Get` and after the last `Put` of an element.
  Fetch,
  Send,
  /// It only says that a port is a stream.
  Note,
};

struct StreamClass {
  const llvm::DICompositeType *Source;
  std::vector<StreamField> Fields = {};
  /// The element that is on its way, in the original layout.
  llvm::GlobalVariable *Buffer = nullptr;
  /// Functions that do an operation, other than `Get` and `Put`, on the real object.
  std::map<StreamOp, llvm::Function *> Real = {};
};

/// What a function that the kernel calls in the place of a member stands for. Its parameters are
/// the object, then for `Get` and `Put` the number of the scalar in its field, then any value.
struct PendingOp {
  StreamClass *Class;
  StreamOp Does;
  unsigned Field;
  /// What does it on the real object.
  llvm::Function *Real;
};

/// Whether \p Type is a FIFO class under \p Opts.
bool isStreamClass(const llvm::DIType &Type, const Options &Opts);

class StreamCalls {
public:
  /// Fails if a `--width` or `--stream` names nothing.
  static llvm::Expected<std::unique_ptr<StreamCalls>> create(llvm::Module &M, TypeShapes &Types,
                                                             const Options &Opts);

  /// What the kernel calls instead of the callee of \p Call; null if that is no member of a stream.
  llvm::Function *substitute(llvm::CallBase &Call);
  /// Notes the ports of \p Flat that are streams. Fails if the kernel has called a member that is
  /// no operation of a FIFO.
  llvm::Error finish(llvm::Function &Flat);

  const PendingOp *pendingOf(const llvm::Function *F) const;
  /// Whether \p Type is \p Class, or only derives from it.
  static bool isStream(const llvm::DIType *Type, const StreamClass &Class);
  const Encodings &encodings() const { return Codes; }

  /// The symbols that it has added. They are visible, so that the plan leaves them alone.
  std::vector<llvm::WeakVH> Added;

private:
  enum class Member : uint8_t {
    None,
    Read,
    ReadInto,
    TryRead,
    Write,
    TryWrite,
    Empty,
    Full,
    Size,
    Holds,
    Open,
    Close
  };
  class Emitter;

  StreamCalls(llvm::Module &M, TypeShapes &Types, Encodings Codes)
      : M(M), Types(Types), Codes(std::move(Codes)) {}
  static Member kindOf(const llvm::DISubprogram &Source);
  bool prepare(StreamClass &Class);
  llvm::Function *realMember(const StreamClass &Class, Member Kind) const;
  llvm::Function *simulate(StreamClass &Class, StreamOp Does);
  llvm::Function *pending(StreamClass &Class, StreamOp Does, unsigned Field = 0,
                          llvm::Function *Real = nullptr);
  llvm::Function *define(llvm::FunctionType *Type, const llvm::Twine &Name);
  llvm::Function *replaceLifetime(StreamClass &Class, llvm::CallBase &Call, StreamOp Does);
  llvm::Function *replaceMember(StreamClass &Class, llvm::Function &Old, Member Kind);
  void refuse(const StreamClass &Class, const llvm::Twine &Cause);

  llvm::Module &M;
  TypeShapes &Types;
  const Encodings Codes;
  std::deque<StreamClass> Classes;
  llvm::StringMap<std::pair<StreamClass *, const llvm::DISubprogram *>> Members;
  llvm::DenseMap<const llvm::Function *, llvm::Function *> Substitutes;
  llvm::MapVector<llvm::Function *, PendingOp> Pending;
  std::string Refusal;
};

/// The type of an operation that takes no value of a field.
llvm::FunctionType *typeOf(StreamOp Does, llvm::LLVMContext &Context);

} // namespace rmstruct

#endif // RMSTRUCT_HARDWARE_STREAMCALLS_H
