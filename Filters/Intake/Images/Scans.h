// Which data is a scan, whose scalars tell a shape from its background, and which is all shape.
#ifndef Arete_Scans_h
#define Arete_Scans_h

#include "Intake/Arrays.h"
#include "Intake/Images/Lattices.h"
#include "arete/threshold.h"

namespace arete {

// Scalars as they are, and a colour as its luminance. Refuses other vectors.
vtkSmartPointer<vtkDataArray> OneChannel(vtkDataArray *array);

// The scalars of an image as a kernel takes them, with a colour as its luminance. On several ranks
// the image is this rank's part, or null.
class Samples {
public:
  Samples(const Team &team, vtkImageData *image, const ArrayChoice &scalars);
  Samples(const Samples &) = delete;
  void operator=(const Samples &) = delete;

  arete_image View{};
  bool OnCells = false;

private:
  Views Memory;
  arete_subdomain Subdomain{};
};

struct Scan {
  enum Kind {
    None,
    Regular, // `Image` holds it
    Uneven   // a structured grid that is no image, whose cells below `Threshold` do not count
  } Is = None;
  ArrayChoice Scalars;
  double Threshold = ARETE_AUTOMATIC;
  std::optional<Lattice> Grid;
  vtkSmartPointer<vtkImageData> Image;
  bool IsAllShape = false;   // `Scalars` is no array of the data's, but all ones
  bool IsBesideMesh = false; // only its structured blocks with `Scalars` have a background

  bool Holds(vtkDataSet *block) const;
};

struct ScanOptions {
  ArrayChoice Scalars;
  double Threshold;
  bool IsThresholdSet;
  std::vector<std::string> OtherArrays; // that have another job, and so say nothing of a shape
  bool UsesCellArrays = false;          // so that hexahedra are elements
};

// Images are scans. Other data on a lattice is one if a threshold is set, or if its scalars fall
// into classes. Cells of several sizes do not make a mesh, so they become an image in any case.
Scan FindScan(const Run &run, const std::vector<Block> &blocks, const ScanOptions &options);

arete_threshold ChooseThreshold(const Run &run, vtkImageData *image, const ArrayChoice &scalars);
// For the blocks of a scan without a threshold of the user's: the one that elasticity takes.
// Several uneven grids keep the scan's own.
struct SolidThreshold {
  double Value;
  std::string Warnings;
};
SolidThreshold ChooseSolidThreshold(const Run &run, const Scan &scan,
                                    const std::vector<Block> &blocks, bool hasModuli);
// Sets AppliedScalars and AppliedThreshold, or without a name removes those of a filter upstream.
void ReportThreshold(const std::string &scalars, double threshold, vtkFieldData *fields);

// Whether any block is an image, or a rectilinear or curvilinear grid.
bool HasGrids(const Team &team, const std::vector<Block> &blocks);

// A copy of an uneven scan's block, in which the cells below the threshold are hidden. A mesh
// beside the scan is returned as it is.
vtkSmartPointer<vtkDataSet> HideBackground(const Scan &scan, vtkDataSet *data);

// Makes all of the image a shape, and returns the array that says so.
ArrayChoice FillWithOnes(vtkImageData *image, bool cells);

} // namespace arete

#endif
