// LED in its final version, unrolled (Guo et al., ePrint 2012/600). Needs sbox4.v.
// The state is four rows of four nibbles, with cell (0, 0) at the top.

module led #(parameter [7:0] KEY_BITS = 128) (
    input  [KEY_BITS-1:0] key,
    input  [63:0]         plaintext,
    output [63:0]         ciphertext
);
    localparam ROUNDS = KEY_BITS == 64 ? 32 : 48;

    wire [63:0] even_subkey = key[KEY_BITS-1 -: 64], odd_subkey = key[63:0];
    wire [63:0] state [0:ROUNDS];
    wire [5:0] rc [0:ROUNDS];

    assign rc[0] = 1;
    assign state[0] = plaintext;
    assign ciphertext = state[ROUNDS] ^ even_subkey;

    genvar i;
    for (i = 0; i < ROUNDS; i = i + 1) begin : rounds
        wire [63:0] subkey = i % 8 == 0 ? even_subkey : i % 8 == 4 ? odd_subkey : 64'b0;
        wire [63:0] constants = {
            KEY_BITS[7:4] ^ 4'd0, 1'b0, rc[i][5:3], 8'b0,
            KEY_BITS[7:4] ^ 4'd1, 1'b0, rc[i][2:0], 8'b0,
            KEY_BITS[3:0] ^ 4'd2, 1'b0, rc[i][5:3], 8'b0,
            KEY_BITS[3:0] ^ 4'd3, 1'b0, rc[i][2:0], 8'b0
        };
        wire [15:0] r0, r1, r2, r3;
        sbox4_layer #(64'hc56b90ad3ef84712) sboxes (state[i] ^ subkey ^ constants, {r0, r1, r2, r3});
        led_mix_columns mix ({r0, {r1[11:0], r1[15:12]}, {r2[7:0], r2[15:8]}, {r3[3:0], r3[15:4]}}, state[i+1]);
        assign rc[i+1] = {rc[i][4:0], ~(rc[i][5] ^ rc[i][4])};
    end
endmodule

// Four times over, on whole rows: (v0, v1, v2, v3) = (v1, v2, v3, 4 v0 + v1 + 2 v2 + 2 v3).
module led_mix_columns (input [63:0] in, output reg [63:0] out);
    // Doubles each nibble, modulo x^4 + x + 1.
    function [15:0] twice(input [15:0] row);
        twice = (row << 1 & 16'heeee) ^ (row >> 2 & 16'h2222) ^ (row >> 3 & 16'h1111);
    endfunction

    reg [15:0] v0, v1, v2, v3;
    always @* begin
        {v0, v1, v2, v3} = in;
        repeat (4) {v0, v1, v2, v3} = {v1, v2, v3, v1 ^ twice(twice(v0) ^ v2 ^ v3)};
        out = {v0, v1, v2, v3};
    end
endmodule

module led_128 (input [127:0] key, input [63:0] plaintext, output [63:0] ciphertext);
    led #(.KEY_BITS(128)) core (key, plaintext, ciphertext);
endmodule
