// PRESENT, unrolled (Bogdanov et al., CHES 2007). Needs sbox4.v.

module present #(parameter KEY_BITS = 80) (
    input  [KEY_BITS-1:0] key,
    input  [63:0]         plaintext,
    output [63:0]         ciphertext
);
    localparam ROUNDS = 31;
    localparam SBOX = 64'hc56b90ad3ef84712;
    localparam BOXED_BITS = KEY_BITS == 80 ? 4 : 8;  // at the top of the key register
    localparam COUNTER_AT = KEY_BITS == 80 ? 15 : 62;

    wire [KEY_BITS-1:0] k [0:ROUNDS];
    wire [63:0] state [0:ROUNDS];

    assign k[0] = key;
    assign state[0] = plaintext;
    assign ciphertext = state[ROUNDS] ^ k[ROUNDS][KEY_BITS-1 -: 64];

    genvar i;
    for (i = 0; i < ROUNDS; i = i + 1) begin : schedule
        localparam [KEY_BITS-1:0] COUNTER = i + 1;
        wire [KEY_BITS-1:0] rotated = {k[i][KEY_BITS-62:0], k[i][KEY_BITS-1 -: 61]};
        wire [BOXED_BITS-1:0] boxed;
        sbox4_layer #(SBOX, BOXED_BITS) sboxes (rotated[KEY_BITS-1 -: BOXED_BITS], boxed);
        assign k[i+1] = {boxed, rotated[KEY_BITS-BOXED_BITS-1:0]} ^ (COUNTER << COUNTER_AT);
    end

    for (i = 0; i < ROUNDS; i = i + 1) begin : rounds
        wire [63:0] boxed;
        sbox4_layer #(SBOX) sboxes (state[i] ^ k[i][KEY_BITS-1 -: 64], boxed);
        present_permutation permutation (boxed, state[i+1]);
    end
endmodule

// Bit j moves to 16j mod 63, and bit 63 stays.
module present_permutation (input [63:0] in, output reg [63:0] out);
    integer j;
    always @*
        for (j = 0; j < 64; j = j + 1)
            out[16 * (j % 4) + j / 4] = in[j];
endmodule

module present_80 (input [79:0] key, input [63:0] plaintext, output [63:0] ciphertext);
    present #(.KEY_BITS(80)) core (key, plaintext, ciphertext);
endmodule

module present_128 (input [127:0] key, input [63:0] plaintext, output [63:0] ciphertext);
    present #(.KEY_BITS(128)) core (key, plaintext, ciphertext);
endmodule
