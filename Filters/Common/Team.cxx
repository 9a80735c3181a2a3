#include "Common/Team.h"
#include "Common/Run.h"
#include "Common/Transport.h"

#include <array>

namespace arete {

void Team::Join(vtkMultiProcessController *controller) {
  this->Ranks = RanksOf(controller);
  arete_status status;
  arete_share_machines(&this->Ranks, &status);
  Check(status);
  this->Alone = this->Ranks;
  this->Alone.count = this->Alone.local_count = 1;
}

void Team::Agree() const {
  arete_status status{};
  if (this->Several())
    arete_agree(&this->Ranks, &status);
  Check(status);
}

void Team::Reduce(double *values, size_t count, arete_reduction how) const {
  this->Agree();
  if (this->Several())
    this->Ranks.reduce(this->Ranks.user, values, static_cast<int64_t>(count), how);
}

vtkBoundingBox Team::Bounds(const vtkBoundingBox &own) const {
  vtkBoundingBox all;
  std::string message;
  std::array<double, 6> sides{};
  own.GetBounds(sides.data());
  if (own.IsValid())
    Append(message, sides);
  for (const auto &box : this->GatherItems<std::array<double, 6>>(message))
    all.AddBounds(box.data());
  return all;
}

std::vector<std::string> Team::Gather(const std::string &own) const {
  if (!this->Several())
    return {own};
  std::vector<double> sizes(this->Count());
  sizes[this->Rank()] = static_cast<double>(own.size());
  this->Reduce(sizes.data(), sizes.size(), ARETE_SUM);
  std::vector<int64_t> start(1, 0);
  for (const double size : sizes)
    start.push_back(start.back() + static_cast<int64_t>(size));
  std::string all(start.back(), '\0');
  this->Agree();
  if (!all.empty())
    this->Ranks.gather(this->Ranks.user, own.data(), start.data(), all.data());
  std::vector<std::string> each;
  for (size_t rank = 0; rank < sizes.size(); rank++)
    each.push_back(all.substr(start[rank], start[rank + 1] - start[rank]));
  return each;
}

std::string Team::FromFirst(const std::string &own) const {
  const int first = this->Reduced(own.empty() ? this->Count() - 1 : this->Rank(), ARETE_MINIMUM);
  return this->Gather(first == this->Rank() ? own : std::string())[first];
}

std::vector<std::string> Team::Deliver(std::vector<std::string> sent) const {
  std::string lengths;
  for (const std::string &message : sent)
    Append(lengths, static_cast<int64_t>(message.size()));
  const std::vector<std::string> table = this->Gather(lengths);
  std::vector<std::string> received(sent.size());
  std::vector<arete_message> messages;
  for (int rank = 0; rank < this->Count(); rank++) {
    if (rank == this->Rank()) {
      received[rank] = std::move(sent[rank]);
      continue;
    }
    const int64_t length = ItemsIn<int64_t>(table[rank])[this->Rank()];
    received[rank].resize(length);
    messages.push_back({rank, sent[rank].data(), static_cast<int64_t>(sent[rank].size()),
                        received[rank].data(), length});
  }
  this->Agree();
  if (this->Several())
    this->Ranks.exchange(this->Ranks.user, messages.data(), static_cast<int>(messages.size()));
  return received;
}

} // namespace arete
