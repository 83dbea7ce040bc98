// Speck with a four-word key, unrolled (Beaulieu et al., ePrint 2013/404).
// The block is x || y, and the first round key is the key's last word.
// The key schedule is the round function, keyed by the round's number.

module speck #(parameter N = 16, parameter ROUNDS = 22, parameter ALPHA = 7, parameter BETA = 2) (
    input  [4*N-1:0] key,
    input  [2*N-1:0] plaintext,
    output [2*N-1:0] ciphertext
);
    wire [N-1:0] k [0:ROUNDS-1], l [0:ROUNDS+1];
    wire [N-1:0] x [0:ROUNDS], y [0:ROUNDS];

    assign {l[2], l[1], l[0], k[0]} = key;
    assign {x[0], y[0]} = plaintext;
    assign ciphertext = {x[ROUNDS], y[ROUNDS]};

    genvar i;
    for (i = 0; i < ROUNDS - 1; i = i + 1) begin : schedule
        localparam [N-1:0] NUMBER = i;
        speck_round #(N, ALPHA, BETA) round (l[i], k[i], NUMBER, l[i+3], k[i+1]);
    end

    for (i = 0; i < ROUNDS; i = i + 1) begin : rounds
        speck_round #(N, ALPHA, BETA) round (x[i], y[i], k[i], x[i+1], y[i+1]);
    end
endmodule

module speck_round #(parameter N = 16, parameter ALPHA = 7, parameter BETA = 2) (
    input  [N-1:0] x, y, k,
    output [N-1:0] next_x, next_y
);
    // A carry chain takes the first operand as a signal of its own. y is one already, while x can stay
    // folded into the adder's LUTs: with y first, a round costs two LUTs a bit instead of three.
    assign next_x = (y + {x[ALPHA-1:0], x[N-1:ALPHA]}) ^ k;
    assign next_y = {y[N-BETA-1:0], y[N-1:N-BETA]} ^ next_x;
endmodule

module speck_32_64 (input [63:0] key, input [31:0] plaintext, output [31:0] ciphertext);
    speck #(.N(16), .ROUNDS(22), .ALPHA(7), .BETA(2)) core (key, plaintext, ciphertext);
endmodule

module speck_64_128 (input [127:0] key, input [63:0] plaintext, output [63:0] ciphertext);
    speck #(.N(32), .ROUNDS(27), .ALPHA(8), .BETA(3)) core (key, plaintext, ciphertext);
endmodule
