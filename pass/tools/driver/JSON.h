//===- JSON.h - What every stored format shares ---------------------------===//

#ifndef RMSTRUCT_DRIVER_JSON_H
#define RMSTRUCT_DRIVER_JSON_H

#include "llvm/Support/Error.h"
#include "llvm/Support/JSON.h"

#include <cstdint>
#include <string>

namespace rmstruct {

/// A JSON string for any bytes: those that are not UTF-8 are replaced.
llvm::json::Value toJSONText(llvm::StringRef Bytes);

/// \p Value on one line, or indented on several, with a final newline.
std::string toLine(const llvm::json::Value &Value);
std::string toIndented(const llvm::json::Value &Value);

/// Unlike damage, which a reader may work around, this must stop it.
struct NewerFormat : llvm::ErrorInfo<NewerFormat, llvm::StringError> {
  using ErrorInfo::ErrorInfo;
  static inline char ID = 0;
};

/// The JSON object in \p Text, which errors call \p Path, or in that file. Fails with `NewerFormat`
/// if its "format" is newer than \p Known.
llvm::Expected<llvm::json::Value> parseVersioned(llvm::StringRef Text, const llvm::Twine &Path,
                                                 int64_t Known);
llvm::Expected<llvm::json::Value> readVersioned(const llvm::Twine &Path, int64_t Known);

} // namespace rmstruct

#endif // RMSTRUCT_DRIVER_JSON_H
