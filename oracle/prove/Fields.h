//===- Fields.h - Which bits of an input are which field ------------------===//

#ifndef RMSTRUCT_ORACLE_PROVE_FIELDS_H
#define RMSTRUCT_ORACLE_PROVE_FIELDS_H

#include "llvm/ADT/APInt.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/Function.h"

#include <string>
#include <vector>

namespace rmstruct::prove {

struct Field {
  enum Kind : uint8_t { Unsigned, Signed, Real, LongDouble, Pointer };

  /// As in ".corner[2].x".
  std::string Path;
  /// The same without the members that are alone in their class.
  std::string ShortPath;
  uint64_t FirstBit = 0;
  unsigned Bits = 0;
  /// The bits above these are an extension, in a value that fits.
  unsigned Width = 0;
  Kind Type = Unsigned;
  /// Where its storage begins, which a bit-field shares.
  uint64_t UnitBit = FirstBit;
  const llvm::DIType *Target = nullptr;

  std::string print(const llvm::APInt &Value) const;
};

/// The fields of a type, in the order of their bits. A union is a row of bytes.
struct Layout {
  /// Of unknown words.
  static Layout ofSize(uint64_t Bytes);
  static Layout of(llvm::Type *Whole, const llvm::DataLayout &DL);
  /// No fields if \p Type is null or only declared. \p WidthClasses are templates like `ap_int`.
  static Layout of(const llvm::DIType *Type, llvm::ArrayRef<std::string> WidthClasses);

  /// For each byte, the bits that are no field's.
  std::vector<uint8_t> padding() const;
  /// That which the fields' sizes suggest.
  llvm::Align alignment() const;

  uint64_t Bytes = 0;
  std::vector<Field> Fields = {};
};

/// Without typedefs and qualifiers.
const llvm::DIType *plainType(const llvm::DIType *Type);

/// The parameter of the source that an argument is, or is a part of.
struct Origin {
  const llvm::DILocalVariable *Variable = nullptr;
  uint64_t FirstByte = 0;
  /// The argument is the address of the variable.
  bool IsAddress = false;
};

Origin originOf(const llvm::Argument &Given);

} // namespace rmstruct::prove

#endif // RMSTRUCT_ORACLE_PROVE_FIELDS_H
