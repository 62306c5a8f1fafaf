//===- LibraryTable.h - The functions of the C library that the pass knows ===//

#ifndef RMSTRUCT_ANALYSIS_OBJECTS_LIBRARYTABLE_H
#define RMSTRUCT_ANALYSIS_OBJECTS_LIBRARYTABLE_H

#include "llvm/ADT/SmallVector.h"
#include "llvm/IR/InstrTypes.h"

#include <optional>

namespace rmstruct {

/// What a function does with one argument. None of them keeps a string, a block or a struct.
enum class Role : uint8_t {
  /// Nothing is known of these, so an address escapes.
  Number,
  OtherPointer,
  /// An `int`, which tells POSIX's function from a user's of the same name.
  Descriptor,
  ReadsString,
  WritesString,
  /// Reads a string, and hands a pointer into it back through the next argument unless that is
  /// null.
  ParsesString,
  /// Of `Size` bytes, times `Count` if there is one.
  ReadsBlock,
  WritesBlock,
  /// At most `Size` bytes, and none after a null character.
  ReadsBoundedString,
  Size,
  /// An `int` in the place of `Size`.
  IntSize,
  Count,
  /// Is called with pointers to elements of the block.
  Comparator,
  /// Of `ScalarBytes`.
  WritesScalar,
  ReadsStruct,
  /// May read it first.
  WritesStruct,
  /// The last fixed parameter. It says what becomes of the further arguments.
  PrintFormat,
  ScanFormat,
};

struct LibraryFunction {
  enum class Result : uint8_t {
    Other,
    /// Null, or a pointer into the first argument.
    IntoFirst,
    /// Null, or the struct that it has written.
    WrittenStruct,
    /// How much of the block it has got through; negative for none.
    BytesDone,
    ElementsDone,
    /// A C++ stream, whose `gcount` says how many bytes were written.
    InputStream,
    /// 0 if it has written nothing.
    Interrupted,
  };
  /// How it is done on records that are split.
  enum class Method : uint8_t { None, AtOnce, Stream, Compare, Sort, Search };
  enum class Struct : uint8_t { None, SecondsAndFraction, Calendar, ResourceUsage };
  /// How the program's own code can come to run in the middle of a call.
  enum class Reentry : uint8_t { Never, WhileWaiting, ThroughStreamBuffer };

  llvm::SmallVector<Role, 6> Parameters;
  Result Returns = Result::Other;
  Method Gathers = Method::None;
  Reentry Reenters = Reentry::Never;
  Struct Takes = Struct::None;
  int64_t ScalarBytes = 0;

  /// The first parameter with that role.
  std::optional<unsigned> indexOf(Role Wanted) const;
};

/// Null unless \p Call goes to a declaration with a known name, and has the right number of
/// parameters and the right types of sizes.
const LibraryFunction *libraryFunctionOf(const llvm::CallBase &Call);

/// The size of that struct on the target of \p M.
int64_t sizeOf(LibraryFunction::Struct Kind, const llvm::Module &M);

} // namespace rmstruct

#endif // RMSTRUCT_ANALYSIS_OBJECTS_LIBRARYTABLE_H
