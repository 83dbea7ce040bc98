// PRINCE (Borghoff et al., ePrint 2012/529). Needs sbox4.v.
// The key is k0 || k1. Nibble 0 of the state is its most significant.

module prince (input [127:0] key, input [63:0] plaintext, output [63:0] ciphertext);
    localparam SBOX = 64'hbf32ac916780e5d4, INVERSE_SBOX = 64'hb732fd89a6405ec1;
    localparam ALPHA = 64'hc0ac29b7c97c50dd;  // RC[11 - i] = RC[i] ^ ALPHA
    localparam [0:6*64-1] RC = {
        64'h0000000000000000, 64'h13198a2e03707344, 64'ha4093822299f31d0,
        64'h082efa98ec4e6c89, 64'h452821e638d01377, 64'hbe5466cf34e90c6c
    };

    wire [63:0] k0 = key[127:64], k1 = key[63:0];
    wire [63:0] k0_prime = {k0[0], k0[63:1]} ^ k0[63];
    wire [63:0] forward [0:5], backward [0:5];

    assign forward[0] = plaintext ^ (k0 ^ k1);
    assign ciphertext = backward[0] ^ (k0_prime ^ k1) ^ ALPHA;

    genvar i;
    for (i = 1; i <= 5; i = i + 1) begin : rounds
        wire [63:0] boxed, mixed, shifted;
        sbox4_layer #(SBOX) sboxes (forward[i-1], boxed);
        prince_mix mix (boxed, mixed);
        prince_shift_rows #(5) shift (mixed, shifted);
        assign forward[i] = shifted ^ k1 ^ RC[64*i +: 64];
    end

    wire [63:0] middle_boxed, middle_mixed;
    sbox4_layer #(SBOX) middle_sboxes (forward[5], middle_boxed);
    prince_mix middle_mix (middle_boxed, middle_mixed);
    sbox4_layer #(INVERSE_SBOX) middle_inverse_sboxes (middle_mixed, backward[5]);

    for (i = 5; i >= 1; i = i - 1) begin : inverse_rounds
        wire [63:0] shifted, mixed;
        prince_shift_rows #(13) shift (backward[i] ^ k1 ^ RC[64*i +: 64] ^ ALPHA, shifted);
        prince_mix mix (shifted, mixed);
        sbox4_layer #(INVERSE_SBOX) sboxes (mixed, backward[i-1]);
    end
endmodule

// New nibble i is old nibble STRIDE * i mod 16: 5 gives SR, and 13 its inverse.
module prince_shift_rows #(parameter STRIDE = 5) (input [0:63] in, output reg [0:63] out);
    integer i;
    always @*
        for (i = 0; i < 16; i = i + 1)
            out[4*i +: 4] = in[4 * (STRIDE * i % 16) +: 4];
endmodule

// M'. In each group of four nibbles, an output bit is the sum of that bit of three of them. Two outputs
// share a pair: leaving out nibble j is adding its neighbour j ^ 1 to the other pair.
module prince_mix (input [0:63] in, output reg [0:63] out);
    integer group, i, b, j;
    always @*
        for (group = 0; group < 4; group = group + 1)
            for (i = 0; i < 4; i = i + 1)
                for (b = 0; b < 4; b = b + 1) begin
                    j = (8 + b - i - (group == 1 || group == 2)) % 4;
                    out[16*group + 4*i + b] = in[16*group + 4*(j^1) + b]
                        ^ (in[16*group + 4*(j&2^2) + b] ^ in[16*group + 4*(j&2^3) + b]);
                end
endmodule
