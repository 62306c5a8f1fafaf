//===- Encoding.h - Which bits of a field hold its values -----------------===//

#ifndef RMSTRUCT_HARDWARE_WIDTHS_ENCODING_H
#define RMSTRUCT_HARDWARE_WIDTHS_ENCODING_H

#include "layout/Shape.h"

#include "llvm/ADT/StringSet.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/Support/Error.h"

namespace rmstruct {

/// One value of the source, in the bits of a scalar.
struct Wire {
  /// What it adds to the name of its field.
  std::string Path;
  unsigned Low;
  unsigned Width;
  bool IsSigned = false;
};

struct Encoding {
  enum class Kind : uint8_t {
    /// Every bit counts.
    Exact,
    /// There is a wire for each bit-field. The bits between them are spare.
    BitFields,
    /// There is one wire, and the bits above it are zeros, or copies of its sign.
    Unsigned,
    Signed,
  };

  Kind Form = Kind::Exact;
  /// Such as ".corner.x". A class with one data member adds nothing to it.
  std::string Path;
  llvm::SmallVector<Wire, 1> Wires;
  /// How many of the innermost dimensions only count the words of one scalar.
  unsigned WordRank = 0;
  /// The first word holds the highest bits.
  bool IsBigEndian = false;
  /// It is the value of a class whose width is a template argument.
  bool IsClass = false;
  /// That class is known to leave no other bits set between two of its operations.
  bool IsKnownClass = false;
  /// The source declares it as a signed integer, whatever its form.
  bool IsSigned = false;
};

/// The name of \p Type without template arguments, and with its scopes if \p IsQualified.
std::string templateNameOf(const llvm::DIType &Type, bool IsQualified);
/// Whether \p Name is that of \p Type, with or without scopes.
bool hasName(const llvm::DIType &Type, llvm::StringRef Name);
/// The structs and classes that the debug info of \p M defines.
std::vector<const llvm::DICompositeType *> classesOf(const llvm::Module &M);
/// The dimensions of the array \p Type, whose element it then is.
llvm::SmallVector<uint64_t, 4> consumeDimensions(const llvm::DIType *&Type);

class Encodings {
public:
  /// Fails if one of \p Named is no template with a width.
  static llvm::Expected<Encodings> create(const llvm::Module &M, llvm::ArrayRef<std::string> Named);

  /// Of \p Part, which is a leaf of the shape of \p Whole. Exact if that says otherwise or is null.
  Encoding of(const llvm::DIType *Whole, const Leaf &Part) const;
  /// Whether \p F is a member of a class with a width, or of one that holds its value.
  bool isArithmetic(const llvm::Function &F) const;
  /// The \p Name of a piece without the members in which a class with a width holds its value.
  llvm::StringRef withoutInnerMembers(llvm::StringRef Name) const;

private:
  explicit Encodings(const llvm::DataLayout &DL) : DL(&DL) {}
  bool describe(const llvm::DIType *Type, uint64_t At, uint64_t Bits, unsigned Rank,
                Encoding &Made) const;

  const llvm::DataLayout *DL;
  /// For each class with a width, whether it is a known one.
  llvm::DenseMap<const llvm::DIType *, bool> Classes;
  llvm::StringSet<> Holders;
  /// From each such class to its value, as in ".V.VAL".
  llvm::StringSet<> InnerPaths;
};

} // namespace rmstruct

#endif // RMSTRUCT_HARDWARE_WIDTHS_ENCODING_H
