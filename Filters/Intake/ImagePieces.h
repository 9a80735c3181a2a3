// An image of which each rank has any part, or none.
#ifndef Arete_ImagePieces_h
#define Arete_ImagePieces_h

#include "Common/Team.h"

#include <vtkImageData.h>
#include <vtkSmartPointer.h>

#include <array>

class vtkPolyData;

namespace arete {

using Extent = std::array<int, 6>;
constexpr Extent NoExtent{0, -1, 0, -1, 0, -1};

Extent ExtentOf(vtkImageData *image);
Extent JoinedExtent(const Team &team, const Extent &own);
// The points or cells of a part, counted from the whole's first.
arete_extent SamplesIn(const Extent &whole, const Extent &part, bool cells);

class ImagePieces {
public:
  ImagePieces(const Team &team, vtkImageData *piece);

  // It has no arrays.
  vtkImageData *Whole() const { return this->Outline; }
  Extent Present() const { return ExtentOf(this->Own); }
  // A rank's part as VTK would divide the whole, with ghost layers along each axis.
  Extent ShareOf(int rank, const std::array<int64_t, 3> &ghosts = {}) const;
  // Its own samples are those of the share, without any that the next share has too.
  arete_subdomain Subdomain(const Extent &present, bool cells) const;

  // An image with at least the wanted extent: the piece itself if every rank's is large enough, and
  // has no hidden samples.
  vtkSmartPointer<vtkImageData> Covering(const Extent &wanted) const;
  // With the numeric arrays that all pieces have. Where none has a sample, it is hidden.
  vtkSmartPointer<vtkImageData> Fetch(const Extent &wanted, bool fromSharesOnly = false) const;

private:
  const Team &Ranks;
  vtkSmartPointer<vtkImageData> Outline, Own; // both with the whole's origin
};

// ProbeArrays, for points that may lie in any rank's share. `image` covers this rank's.
void ProbeOverRanks(const Team &team, vtkImageData *image, const arete_execution &execution,
                    vtkPolyData *target);

} // namespace arete

#endif
