/* recode-exr FROM TO COMPRESSION TILE_SIZE LEVEL: copies every part with its attributes.
 *
 * A size of 0 makes scan lines, and one below 0 a mipmap whose smaller levels repeat the corner.
 * Of a mipmap, that level is read. Deep parts are copied as they are. */
#include <ImfChannelList.h>
#include <ImfDeepScanLineInputPart.h>
#include <ImfDeepScanLineOutputPart.h>
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfInputPart.h>
#include <ImfMultiPartInputFile.h>
#include <ImfMultiPartOutputFile.h>
#include <ImfOutputPart.h>
#include <ImfPartType.h>
#include <ImfTiledInputPart.h>
#include <ImfTiledOutputPart.h>
#include <iostream>
#include <list>
#include <string>
#include <vector>

static bool
is_deep (const Imf::Header &header)
{
  return header.hasType () && Imf::isDeepData (header.type ());
}

static Imf::Header
new_header (Imf::MultiPartInputFile &from, int part, int compression, int tile, int level)
{
  Imf::Header header = from.header (part);

  if (is_deep (header))
    return header;
  if (level > 0)
    header.dataWindow () = Imf::TiledInputPart (from, part).dataWindowForLevel (level);
  header.compression () = (Imf::Compression)compression;
  header.erase ("tiles");
  header.erase ("chunkCount");
  header.setType (tile == 0 ? Imf::SCANLINEIMAGE : Imf::TILEDIMAGE);
  if (tile != 0)
    header.setTileDescription (Imf::TileDescription (
        abs (tile), abs (tile), tile < 0 ? Imf::MIPMAP_LEVELS : Imf::ONE_LEVEL));
  return header;
}

static void
read_pixels (Imf::MultiPartInputFile &from, int part, int level, const Imf::FrameBuffer &frame)
{
  if (level > 0)
    {
      Imf::TiledInputPart tiles (from, part);

      tiles.setFrameBuffer (frame);
      tiles.readTiles (0, tiles.numXTiles (level) - 1, 0, tiles.numYTiles (level) - 1, level);
      return;
    }

  Imf::InputPart lines (from, part);

  lines.setFrameBuffer (frame);
  lines.readPixels (lines.header ().dataWindow ().min.y, lines.header ().dataWindow ().max.y);
}

static void
copy_pixels (Imf::MultiPartInputFile &from, Imf::MultiPartOutputFile &to, int part, int level)
{
  const Imf::Header &header = to.header (part);
  const Imath::V2i size = header.dataWindow ().size () + Imath::V2i (1);
  Imf::FrameBuffer frame;
  std::list<std::vector<float>> planes;

  for (auto channel = header.channels ().begin (); channel != header.channels ().end (); ++channel)
    frame.insert (channel.name (),
                  Imf::Slice::Make (channel.channel ().type,
                                    planes.emplace_back ((size_t)size.x * size.y).data (),
                                    header.dataWindow (), 0, 0, channel.channel ().xSampling,
                                    channel.channel ().ySampling));
  read_pixels (from, part, level, frame);
  if (!header.hasTileDescription ())
    {
      Imf::OutputPart lines (to, part);

      lines.setFrameBuffer (frame);
      lines.writePixels (size.y);
      return;
    }

  Imf::TiledOutputPart tiles (to, part);

  tiles.setFrameBuffer (frame);
  for (int i = 0; i < tiles.numLevels (); i++)
    tiles.writeTiles (0, tiles.numXTiles (i) - 1, 0, tiles.numYTiles (i) - 1, i);
}

static void
recode (char **argv)
{
  Imf::MultiPartInputFile from (argv[1], 0, false);
  const int level = std::stoi (argv[5]);
  std::vector<Imf::Header> headers;

  headers.reserve (from.parts ());
  for (int part = 0; part < from.parts (); part++)
    headers.push_back (new_header (from, part, std::stoi (argv[3]), std::stoi (argv[4]), level));

  Imf::MultiPartOutputFile to (argv[2], headers.data (), from.parts ());

  for (int part = 0; part < from.parts (); part++)
    if (is_deep (headers[part]))
      {
        Imf::DeepScanLineInputPart deep (from, part);

        Imf::DeepScanLineOutputPart (to, part).copyPixels (deep);
      }
    else
      copy_pixels (from, to, part, level);
}

int
main (int, char **argv)
{
  try
    {
      recode (argv);
      return 0;
    }
  catch (const std::exception &failure)
    {
      std::cerr << failure.what () << '\n';
      return 1;
    }
}
