// Images that lie over the unit square of texture coordinates.
#ifndef Arete_Textures_h
#define Arete_Textures_h

#include "Intake/Arrays.h"

#include <vtkImageData.h>

namespace arete {

// For refusing a size before the long work.
void CheckTextureSize(int size);
// Writers ask for the extent before the filter has run.
void AnnounceTexture(int size, vtkInformation *port);

void DrawChecker(int size, const arete_execution &execution, vtkImageData *texture);
void Bake(vtkPolyData *surface, const float *uv, ChosenArray chosen, int size,
          const arete_execution &execution, vtkImageData *texture);

} // namespace arete

#endif
