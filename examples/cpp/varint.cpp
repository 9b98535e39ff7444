// One codec of variable-length integers, written for any types: on plain ones it is the product,
// and on symbolic ones it is checked for all inputs.
#include <cstdint>
#include <iostream>
#include <vector>

#include <symexe/symexe.hpp>

namespace sx = symexe;

namespace
{

constexpr unsigned LONGEST = 5;

// Seven bits to a byte, lowest first; the top bit says that more follow. Returns the end.
template <class Word, class Bytes> Bytes encode(Word value, Bytes out)
{
    for (; value >= 0x80; value >>= 7)
        *out++ = (value & 0x7f) | 0x80;
    *out++ = value;
    return out;
}

// Returns whether a whole number lies before `end`. Without `limited`, it trusts the sender to stop
// after five bytes.
template <class Word, class Bytes> bool decode(Bytes in, Bytes end, Word &value, bool limited)
{
    value = 0;
    for (unsigned count = 0; in < end && !(limited && count == LONGEST); count++) {
        Word byte = *in++;
        value |= (byte & 0x7f) << 7 * count;
        if (byte < 0x80)
            return true;
    }
    return false;
}

void round_trip()
{
    sx::U32 sent = sx::symbol<std::uint32_t>("sent"), received;
    sx::Ptr<std::uint8_t> wire = sx::alloc("wire", LONGEST);
    sx::check(decode(wire, encode(sent, wire), received, true), "the number is whole");
    sx::check(received == sent, "decoding undoes encoding");
}

sx::Report decode_any_packet(sx::Context &cx, bool limited)
{
    return cx.explore([&] {
        sx::Ptr<std::uint8_t> packet = sx::symbolic_buffer("packet", 0, 8);
        sx::U32 value;
        decode(packet, packet + packet.size_bytes(), value, limited);
    });
}

} // namespace

int main()
try {
    sx::Context cx;
    sx::Report both_ways = cx.explore(round_trip);
    sx::Report trusting = decode_any_packet(cx, false), careful = decode_any_packet(cx, true);
    std::cout << "The round trip: " << both_ways << "\nThe trusting decoder: " << trusting
              << "\nThe careful decoder: " << careful;

    // The same code, on plain types and the input that was found.
    std::vector<std::uint8_t> packet = trusting.faults.at(0).input.bytes("packet");
    std::uint32_t value = 0;
    bool accepted = decode(packet.data(), packet.data() + packet.size(), value, true);
    std::cout << "It " << (accepted ? "accepts" : "rejects") << " that packet.\n";
    return both_ways.verdict != sx::Verdict::proved || careful.verdict != sx::Verdict::proved ||
           accepted;
} catch (const std::exception &error) {
    std::cerr << error.what() << '\n';
    return 1;
}
