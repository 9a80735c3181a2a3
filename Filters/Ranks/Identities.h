// The points, cells or rows of the ranks' pieces: which are copies, and what id each has in its
// block. That is its global id, or else its place in a structured grid, or else its place when the
// pieces are joined in the order of the ranks.
#ifndef Arete_Identities_h
#define Arete_Identities_h

#include "../Adapters/Blocks.h"
#include "Twins.h"

namespace arete {

class Identities {
public:
  Identities(const Team &team, const std::vector<Block> &blocks, int association);

  // Sets the `ids`, `first_id` and `ignored` of a kernel's view of each block.
  template <typename View> void Describe(std::vector<View> &views) const {
    for (size_t i = 0; i < views.size(); i++) {
      views[i].first_id = this->FirstIds[i];
      views[i].ids = this->Ids.empty() ? nullptr : this->Ids.data() + this->Start[i];
      views[i].ignored = this->Ignored.empty() ? nullptr : this->Ignored.data() + this->Start[i];
    }
  }
  // The values run through the blocks.
  template <typename Number> void FillCopies(Number *values) const {
    if (this->MayHaveCopies)
      this->Matched.Fill(this->Ranks, values);
  }
  void CopyIds(size_t block, int64_t *target) const;
  // Adds the array GlobalId.
  void WriteIds(const std::vector<Block> &blocks) const;

  int64_t OwnCount = 0; // without copies

private:
  void FindCopies(const std::vector<Block> &blocks);
  bool TakeGivenIds(const std::vector<Block> &blocks);
  void Number(const std::vector<Block> &blocks);

  const Team &Ranks;
  int Association;
  bool MayHaveCopies = false;
  std::vector<int64_t> Start{0}, FirstIds, Ids;
  std::vector<uint8_t> Ignored; // ARETE_GHOST for a copy
  Twins Matched;
};

} // namespace arete

#endif
