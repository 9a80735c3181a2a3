// The points, cells or rows of the ranks' pieces: which are copies, and what id each has in its
// block. That is its global id, or else its place in a structured grid, or else its place when the
// pieces are joined in the order of the ranks.
#ifndef Arete_Identities_h
#define Arete_Identities_h

#include "Intake/Blocks.h"
#include "Intake/SharedEntities.h"

namespace arete {

// A length that rounding does not reach, as where a sphere closes.
double GrainOf(const vtkBoundingBox &box);

class Identities {
public:
  // Whether a block's points, cells or rows are meant.
  using Association = std::function<int(const Block &)>;
  Identities(const Team &team, const std::vector<Block> &blocks, const Association &association);
  Identities(const Team &team, const std::vector<Block> &blocks, int association)
      : Identities(team, blocks, [=](const Block &) { return association; }) {}

  // Sets the `ids`, `first_id` and `ignored` of a kernel's view of each block.
  template <typename View> void Describe(std::vector<View> &views) const {
    for (size_t i = 0; i < views.size(); i++) {
      views[i].first_id = this->FirstIds[i];
      views[i].ids = this->Ids.empty() ? nullptr : this->Ids.data() + this->Start[i];
      views[i].ignored = this->Ignored.empty() ? nullptr : this->Ignored.data() + this->Start[i];
    }
  }
  // For the partitions on one rank, which keep their own ids.
  template <typename View> void IgnoreCopies(std::vector<View> &views) const {
    for (size_t i = 0; i < views.size() && !this->Ignored.empty(); i++)
      views[i].ignored = this->Ignored.data() + this->Start[i];
  }
  // The values run through the blocks.
  template <typename Number> void FillCopies(Number *values) const {
    if (this->MayHaveCopies)
      this->Matched.Fill(this->Ranks, values);
  }
  bool IsCopy(size_t block, int64_t index) const {
    return !this->Ignored.empty() && this->Ignored[this->Start[block] + index] == ARETE_GHOST;
  }
  void CopyIds(size_t block, int64_t *target) const;
  // Adds the array GlobalId.
  void WriteIds(const std::vector<Block> &blocks) const;

private:
  void FindCopies(const std::vector<Block> &blocks);
  bool TakeGivenIds(const std::vector<Block> &blocks);
  void Number(const std::vector<Block> &blocks);

  const Team &Ranks;
  std::vector<int> Associations;
  bool MayHaveCopies = false;
  std::vector<int64_t> Start{0}, FirstIds, Ids;
  std::vector<uint8_t> Ignored; // ARETE_GHOST for a copy
  SharedEntities Matched;
};

} // namespace arete

#endif
