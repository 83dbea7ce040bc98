// Simon with a four-word key, unrolled (Beaulieu et al., ePrint 2013/404).
// The block is x || y, and the first round key is the key's last word.

module simon #(parameter N = 16, parameter ROUNDS = 32, parameter [0:61] Z = 0) (
    input  [4*N-1:0] key,
    input  [2*N-1:0] plaintext,
    output [2*N-1:0] ciphertext
);
    wire [N-1:0] k [0:ROUNDS-1];
    wire [2*N-1:0] state [0:ROUNDS];

    assign {k[3], k[2], k[1], k[0]} = key;
    assign state[0] = plaintext;
    assign ciphertext = state[ROUNDS];

    genvar i;
    for (i = 4; i < ROUNDS; i = i + 1) begin : schedule
        simon_next_key #(N, Z[i-4]) step (k[i-4], k[i-3], k[i-1], k[i]);
    end

    for (i = 0; i < ROUNDS; i = i + 1) begin : rounds
        simon_round #(N) round (state[i], k[i], state[i+1]);
    end
endmodule

// A new key bit has five inputs, which is one LUT. Kept apart, it cannot be spread over the rounds' LUTs.
(* keep_hierarchy *)
module simon_next_key #(parameter N = 16, parameter [0:0] Z = 0) (input [N-1:0] k0, k1, k3, output [N-1:0] k4);
    wire [N-1:0] t = {k3[2:0], k3[N-1:3]} ^ k1;
    assign k4 = ~k0 ^ t ^ {t[0], t[N-1:1]} ^ {1'b1, ~Z};  // the constant is z ^ 3
endmodule

module simon_round #(parameter N = 16) (input [2*N-1:0] in, input [N-1:0] k, output [2*N-1:0] out);
    function [N-1:0] rol(input [N-1:0] word, input integer by);
        rol = word << by | word >> N - by;
    endfunction

    wire [N-1:0] x, y;
    assign {x, y} = in;
    assign out = {y ^ k ^ rol(x, 2) ^ (rol(x, 1) & rol(x, 8)), x};
endmodule

module simon_32_64 (input [63:0] key, input [31:0] plaintext, output [31:0] ciphertext);
    localparam Z0 = 62'b11111010001001010110000111001101111101000100101011000011100110;
    simon #(.N(16), .ROUNDS(32), .Z(Z0)) core (key, plaintext, ciphertext);
endmodule

module simon_64_128 (input [127:0] key, input [63:0] plaintext, output [63:0] ciphertext);
    localparam Z3 = 62'b11011011101011000110010111100000010010001010011100110100001111;
    simon #(.N(32), .ROUNDS(44), .Z(Z3)) core (key, plaintext, ciphertext);
endmodule
